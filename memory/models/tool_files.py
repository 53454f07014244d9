from django.db import models

from memory.models.inbox import InboxEntry
from memory.models.spaces import Space


class ToolFile(models.Model):
    """A file or folder that a model keeps through Anthropic's memory tool."""

    space = models.ForeignKey(Space, models.CASCADE, db_index=False)
    path = models.CharField(max_length=200)
    # None for a folder.
    text = models.TextField(null=True)
    # In bytes, so that a listing reads no text. None for a folder.
    size = models.IntegerField(null=True)
    # By each note's key, the numbers of the lines that it was drawn from.
    line_numbers = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "path"], name="one_file_per_path")]


class FileNote(models.Model):
    """Ties a statement of a file to the inbox entry, and so to the memory, that it became."""

    space = models.ForeignKey(Space, models.CASCADE)
    # None once the statement has left its file, until its memory is retired.
    file = models.ForeignKey(ToolFile, models.SET_NULL, null=True, related_name="notes")
    # A hash of the note's wording.
    key = models.CharField(max_length=100)
    entry = models.ForeignKey(InboxEntry, models.CASCADE)
