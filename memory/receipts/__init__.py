"""The record of each recall, and what is counted from it: lane figures and uses."""
