"""A Django storage in the database. A file is kept in parts, so that none has to be in memory whole."""

from datetime import datetime
from io import BufferedReader, RawIOBase
from typing import Any

from django.core.files import File
from django.core.files.storage import Storage
from django.db.models import QuerySet

from memory.db import writing
from memory.models import FilePart

PART_BYTES = 2**20


class DatabaseStorage(Storage):
    def _save(self, name: str, content: "File[bytes]") -> str:
        with writing():
            for number, part in enumerate(content.chunks(PART_BYTES)):
                FilePart.objects.create(name=name, number=number, content=part)
            if not content.size:
                FilePart.objects.create(name=name, number=0, content=b"")
        return name

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        return File(BufferedReader(_Reader(name), PART_BYTES), name)

    def exists(self, name: str) -> bool:
        return _parts(name).exists()

    def delete(self, name: str) -> None:
        with writing():
            _parts(name).delete()

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        names = FilePart.objects.filter(name__startswith=f"{path}/", number=0).values_list("name", flat=True)
        steps = [name.removeprefix(f"{path}/").partition("/") for name in names]
        folders = {first for first, slash, _ in steps if slash}
        return sorted(folders), sorted(first for first, slash, _ in steps if not slash)

    def get_modified_time(self, name: str) -> datetime:
        if stored_at := _parts(name).values_list("stored_at", flat=True).first():
            return stored_at
        raise FileNotFoundError(name)


class _Reader(RawIOBase):
    def __init__(self, name: str) -> None:
        self._name, self._left = name, memoryview(b"")
        self._ids = list(_parts(name).order_by("-number").values_list("id", flat=True))
        if not self._ids:
            raise FileNotFoundError(name)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._left and self._ids:
            part = FilePart.objects.filter(id=self._ids.pop()).values_list("content", flat=True).first()
            if part is None:
                raise FileNotFoundError(self._name)
            self._left = memoryview(part).cast("B")
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def _parts(name: str) -> QuerySet[FilePart]:
    return FilePart.objects.filter(name=name)
