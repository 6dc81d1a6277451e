"""Finished trials on disk, so that an interrupted run resumes where it stopped."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from heldout.errors import InputError
from heldout.models.storage import dumps, loads
from heldout.version import VERSION


class Journal:
    """Values by name. `key` stands for all else that they depend on: under another key or version they are not found.

    Without a folder nothing is kept.
    """

    def __init__(self, folder: Path | None, key: str, types: Iterable[type]) -> None:
        self._folder = None if folder is None else folder / "trials"
        self._key, self._types = key, tuple(types)

    def get(self, name: str) -> Any:
        """The stored value, or None if it is absent or damaged."""
        if self._folder is None:
            return None
        try:
            return loads((self._folder / self._file(name)).read_bytes(), self._types)
        except (OSError, InputError):
            return None

    def put(self, name: str, value: Any) -> None:
        if self._folder is None:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / self._file(name)
        # No fsync: what a power cut leaves half written fails its checksum and is fitted again.
        partial = path.with_suffix(".partial")
        partial.write_bytes(dumps(value, compress=False))
        partial.replace(path)

    def clear(self) -> None:
        """Forget everything, under any key."""
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _file(self, name: str) -> str:
        return hashlib.sha256(repr((VERSION, self._key, name)).encode()).hexdigest()[:32] + ".zip"
