"""Writing to disk without losing anything: a result is replaced only by a complete one, and only our own files go.

An output folder's hidden state folder holds a lock and a manifest with the checksum of each file we wrote.
A new result is written to `staging`, which is renamed to `ready` once complete. That rename is the commit:
whoever claims the folder next finishes moving the files if this process does not live to.
"""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from heldout.errors import InputError

RESULT_FILE = "result.json"
REPORT_FILES = ("report.html", RESULT_FILE)
MODEL_FILE = "model.heldout"
RUN_FILES = (*REPORT_FILES, MODEL_FILE, "splits.csv", "validation_predictions.csv", "test_predictions.csv")
MANIFEST = "manifest.json"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_claimed: ContextVar[frozenset[str]] = ContextVar("claimed", default=frozenset())


def state_folder(folder: Path) -> Path:
    return folder / ".heldout"


@contextmanager
def claim(folder: Path | None, names: Iterable[str] = REPORT_FILES, inputs: Iterable[object] = ()) -> Iterator[None]:
    """Hold `folder` for a result with these file names, and fail now if it could not be published there.

    Those of `inputs` that are paths must survive. A folder made here goes again if it stays empty.
    """
    if folder is None or os.path.realpath(folder) in _claimed.get():
        yield
        return
    token = _claimed.set(_claimed.get() | {os.path.realpath(folder)})
    try:
        with _locked(folder):
            with _writing(folder):
                _finish(folder)
                _prove_writable(folder)
                _check_replaceable(folder, set(names), inputs)
            with _writing(folder, only=NO_ROOM):
                yield
    finally:
        _claimed.reset(token)


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace the folder's earlier result with these files."""
    staging = state_folder(folder) / "staging"
    manifest = json.dumps({name: hashlib.sha256(content).hexdigest() for name, content in files.items()})
    with claim(folder, files), _writing(folder):
        _check_replaceable(folder, set(files), ())  # again, since a run takes long
        staging.mkdir()
        try:
            for name, content in {**files, MANIFEST: manifest.encode()}.items():
                with _durable(staging / name) as file:
                    file.write(content)
            staging.rename(staging.with_name("ready"))
        finally:
            _finish(folder)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A binary file to write to, which takes the place of `path` only if the block ends without an error."""
    with _writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device must not be renamed over
            with path.open("wb") as stream:
                yield stream
            return
        final = path.resolve()
        # Missing folders are made last, so that bad input leaves none behind.
        home = next(each for each in final.parents if each.exists())
        partial = home / f".heldout-{os.urandom(6).hex()}.partial"
        try:
            with _durable(partial) as file:
                if final.exists():
                    shutil.copymode(final, partial)
                yield file
            final.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _durable(path: Path) -> Iterator[BinaryIO]:
    with path.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _writing(path: Path, only: tuple[int, ...] = ()) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, BrokenPipeError) or (only and error.errno not in only):
            raise
        step = "Free some space" if error.errno in NO_ROOM else "Check that it can be written to"
        raise InputError(f"Cannot write to {path}: {error.strerror or error}. {step}, or give another --out.") from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process dies, so a killed run never blocks the next."""
    from filelock import FileLock, Timeout

    state = state_folder(folder)
    lock = FileLock(state / "lock", blocking=False)
    with _writing(folder):
        made = [each for each in (state, *state.parents) if not each.exists()]
        state.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Another heldout is writing to {folder}. Wait for it, or give another --out.") from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            if made and all(each.name == "lock" for each in state.iterdir()):
                (state / "lock").unlink(missing_ok=True)
                for each in made:
                    each.rmdir()  # refuses a folder that has gained content


def _prove_writable(folder: Path) -> None:
    """Take the way that the results will take."""
    probe, moved = state_folder(folder) / "probe", folder / ".heldout-probe"
    try:
        probe.write_bytes(b"probe")
        probe.replace(moved).unlink()
    finally:
        probe.unlink(missing_ok=True)


def _check_replaceable(folder: Path, names: set[str], inputs: Iterable[object]) -> None:
    ours = _ours(folder)
    _refuse_foreign(folder, names - ours)
    if MODEL_FILE in ours - names:
        raise InputError(f"{folder} holds a run whose model this result would displace. Give another --out.")
    paths = {os.path.realpath(each) for each in inputs if isinstance(each, str | os.PathLike)}
    for name in sorted(ours):
        if os.path.realpath(folder / name) in paths:
            raise InputError(f"{folder / name} is an input, and this result would displace it. Give another --out.")


def _refuse_foreign(folder: Path, names: set[str]) -> None:
    for name in sorted(names):
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} was not written by heldout, or was changed since, so it will not be replaced. "
                "Move it away, or give another --out."
            )


def _ours(folder: Path) -> set[str]:
    """The files of the last result that are still as we wrote them."""
    written = _read_manifest(state_folder(folder))
    return {each.name for each in folder.iterdir() if each.name in written and _checksum(each) == written[each.name]}


def _read_manifest(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _checksum(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _finish(folder: Path) -> None:
    """Drop an incomplete result and move a complete one into place. Safe to repeat after dying at any line."""
    state = state_folder(folder)
    ready = state / "ready"
    shutil.rmtree(state / "staging", ignore_errors=True)
    if (ready / MANIFEST).exists():
        new, ours = _read_manifest(ready), _ours(folder)
        waiting = {each.name for each in ready.iterdir()} - {MANIFEST}
        _refuse_foreign(folder, waiting - ours)
        # result.json goes first and comes last: where it stands, every file beside it is of the same result.
        for name in sorted((ours - new.keys()) | (waiting & {RESULT_FILE}), key=lambda name: name != RESULT_FILE):
            (folder / name).unlink(missing_ok=True)
        for name in sorted(waiting, key=lambda name: name == RESULT_FILE):
            (ready / name).replace(folder / name)
        (ready / MANIFEST).replace(state / MANIFEST)
    shutil.rmtree(ready, ignore_errors=True)
