"""Kills real server and worker processes under concurrent writers, then audits the store."""
