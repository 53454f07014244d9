"""What the index keeps in the database. All of it can be made again from the memories."""

from django.db import models


class Encoding(models.Model):
    """A memory's keys as int8 vectors, and its terms, so that opening an index reads no text."""

    memory = models.OneToOneField("memory.Memory", models.CASCADE, primary_key=True, related_name="encoding")
    model = models.CharField(max_length=32)
    key_kinds = models.BinaryField()
    vectors = models.BinaryField()
    wording_version = models.CharField(max_length=32)
    wording = models.BinaryField()

    class Meta:
        db_table = "index_encodings"


class Snapshot(models.Model):
    """A snapshot file that may be trusted. A file with no row here is never opened."""

    space = models.ForeignKey("memory.Space", models.CASCADE, related_name="snapshots")
    generation = models.BigIntegerField()
    file = models.CharField(max_length=128)
    checksum = models.CharField(max_length=32)
    size = models.BigIntegerField()
    modified_ns = models.BigIntegerField()
    layout = models.CharField(max_length=48)
    model = models.CharField(max_length=32, blank=True)
    rows = models.IntegerField()
    built_at = models.DateTimeField()
    # Where the file is shared. Empty if it is only in the home of the machine that built it.
    place = models.CharField(max_length=300, default="", db_default="")

    class Meta:
        db_table = "index_snapshots"


class IndexProgress(models.Model):
    """How far the index jobs have looked at a space, so that an idle tick need not look again."""

    space = models.OneToOneField(
        "memory.Space", models.CASCADE, primary_key=True, related_name="index_progress"
    )
    warmed = models.BigIntegerField(default=-1)
    embedded = models.BigIntegerField(default=-1)
    embedded_with = models.CharField(max_length=48, blank=True)
    embedded_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "index_progress"
