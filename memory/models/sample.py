from django.db import models


class SampleMark(models.Model):
    """Which space is the sample. It outlives that space, so that a removed sample stays away."""

    space_uid = models.UUIDField(unique=True)
    began_at = models.DateTimeField()
    complete = models.BooleanField(default=False)
