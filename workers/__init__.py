"""The schedule, and the two ways of running it: Celery and the embedded runner."""
