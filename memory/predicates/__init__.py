"""The one place where each limit and judgement is defined."""
