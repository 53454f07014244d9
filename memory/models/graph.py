from django.db import models
from django.db.models import Q

from memory.models.memories import Memory
from memory.models.spaces import Space


class GraphProgress(models.Model):
    """The last change, as (generation, memory id), that a space's graph has taken in."""

    space = models.OneToOneField(Space, models.CASCADE, primary_key=True, related_name="graph")
    generation = models.BigIntegerField(default=0)
    # Set while a generation is only partly taken in.
    after_id = models.BigIntegerField(null=True)


class Entity(models.Model):
    space = models.ForeignKey(Space, models.CASCADE, db_index=False)
    key = models.CharField(max_length=120)
    name = models.CharField(max_length=120)
    kind = models.CharField(max_length=60, default="")
    memories = models.IntegerField(default=0)

    # The dossier that a model wrote, and since when it has lacked what was extracted.
    dossier = models.TextField(default="", db_column="digest")
    dossier_sources = models.JSONField(default=list, db_column="digest_sources")
    dossier_owed_since = models.DateTimeField(null=True, db_column="digest_owed_since")

    class Meta:
        verbose_name_plural = "entities"
        constraints = [models.UniqueConstraint(fields=["space", "key"], name="one_entity_per_key")]
        indexes = [
            models.Index(
                fields=["dossier_owed_since"],
                condition=Q(dossier_owed_since__isnull=False),
                name="digests_owed",
            )
        ]


class Mention(models.Model):
    entity = models.ForeignKey(Entity, models.CASCADE, db_index=False, related_name="mentions")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="mentions")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entity", "memory"], name="one_mention_per_memory")]


class Relation(models.Model):
    """What one memory says of two entities."""

    subject = models.ForeignKey(Entity, models.CASCADE, related_name="+")
    label = models.CharField(max_length=60)
    object = models.ForeignKey(Entity, models.CASCADE, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+")
