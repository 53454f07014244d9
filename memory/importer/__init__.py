"""Sends the records of files to spaces, and reports what became of them. It needs no Django."""
