"""Open a text file, packed with gzip or not."""

import csv
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from heldout.errors import InputError
from heldout.tables import limits

ENCODING_HINT = "Give its encoding, such as --encoding cp949 (Korean), cp1252 (Western) or utf-16, or save it as UTF-8."
_UNPACKED_BEFORE_JUDGING = 4 * limits.MEGABYTE


@dataclass(frozen=True)
class File:
    """A file that can be read more than once. `start` is its first bytes, which tell its format."""

    name: str
    size: int
    start: bytes
    open: Callable[[], IO[bytes]]

    @property
    def is_gzip(self) -> bool:
        return self.start.startswith(b"\x1f\x8b")


@dataclass(frozen=True)
class Text:
    """Reads whole lines, all ending in a line feed, within the limits."""

    file: File
    raw: IO[bytes]
    unpacked: IO[bytes] | gzip.GzipFile
    stream: io.TextIOWrapper

    def lines(self, characters: int = 0) -> str:
        """So many characters and the rest of their line. Empty at the end of the file."""
        text, rest = self.stream.read(characters), self.stream.readline(limits.LINE_CHARACTERS)
        if len(rest) == limits.LINE_CHARACTERS:
            raise InputError(
                f"{self.file.name} has a line longer than the limit of {limits.LINE_CHARACTERS:,} characters. "
                "Check that it is a table, with one row a line."
            )
        if self.file.is_gzip and self.unpacked.tell() > _UNPACKED_BEFORE_JUDGING:
            # A gzip file does not state its size reliably, so it is projected from the part read.
            expected = self.unpacked.tell() * self.file.size / self.raw.tell()
            limits.check_unpacked(expected, self.file.size, limits.GZIP_BYTES, self.file.name, "Unpack it first.")
        return text + rest


@dataclass(frozen=True)
class _Sips:
    """Keeps gzip from reading far ahead, so that the position in the packed file tells how much has been unpacked."""

    raw: IO[bytes]

    def read(self, size: int, /) -> bytes:
        return self.raw.read(min(size, 8192))

    def seek(self, position: int, /) -> int:
        return self.raw.seek(position)


@contextmanager
def open_text(file: File, encoding: str | None) -> Iterator[Text]:
    """Errors of decoding and unpacking, which arise as the file is read, leave as `InputError`."""
    with file.open() as raw:
        unpacked = gzip.GzipFile(fileobj=_Sips(raw), mode="rb") if file.is_gzip else raw
        try:
            stream = io.TextIOWrapper(unpacked, encoding or "utf-8-sig")
        except LookupError:
            raise InputError(f'--encoding "{encoding}" is not known. Try utf-8, cp949, cp1252 or utf-16.') from None
        try:
            yield Text(file, raw, unpacked, stream)
        except UnicodeError:
            raise InputError(f"{file.name} is not {encoding or 'UTF-8'} text. {ENCODING_HINT}") from None
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError(f"{file.name} is a damaged or incomplete gzip file. Copy or pack it again.") from None


@contextmanager
def long_cells(place: str) -> Iterator[None]:
    """Hold the csv module to our limit on a cell. Its own is lower, and global, so it is put back."""
    before = csv.field_size_limit(limits.CELL_CHARACTERS)
    try:
        yield
    except csv.Error:
        raise limits.cell_too_long(place) from None
    finally:
        csv.field_size_limit(before)
