"""Tells the sample from a space of the user's that has the same name."""

from memory.models.sample import SampleMark
from memory.models.spaces import Space


def sample_space() -> Space | None:
    return Space.objects.filter(uid__in=SampleMark.objects.values("space_uid")).first()


def is_sample(space: Space) -> bool:
    return SampleMark.objects.filter(space_uid=space.uid).exists()
