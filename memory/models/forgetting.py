"""What is kept of an erasure so that it holds, and users' requests to forget. None of it holds their text."""

from django.db import models
from django.utils import timezone

from memory.models.conversations import Message
from memory.models.spaces import Space


class Erasure(models.Model):
    """Of memories, or of a conversation. Text that comes later is compared with its fingerprints."""

    space = models.ForeignKey(Space, models.CASCADE)
    conversation_name = models.CharField(max_length=200, null=True)
    fingerprints = models.BinaryField()
    generation = models.BigIntegerField()
    at = models.DateTimeField(default=timezone.now)


class SpaceErasure(models.Model):
    """It outlives its space by a day, to stop the writers that were under way."""

    name_digest = models.CharField(max_length=32, db_index=True)
    subtree = models.BooleanField(default=False)
    # The keys of the imports that had written there.
    runs = models.JSONField(default=list)
    at = models.DateTimeField(default=timezone.now)


class ForgetRequest(models.Model):
    """A user's message that asks to have something forgotten. It is deleted once a person has decided."""

    space = models.ForeignKey(Space, models.CASCADE)
    message = models.OneToOneField(Message, models.CASCADE, related_name="+")
    # The memories that it is about, and those among them that were in recall until it took them out.
    memory_ids = models.JSONField(default=list)
    retired_ids = models.JSONField(default=list)
    # The space's generation when its memories were last looked for. Null until they were.
    seen = models.BigIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
