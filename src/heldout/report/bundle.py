"""Vega, Vega-Lite and Vega-Embed as one script. Making it takes two seconds, so it is cached for the user."""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Thread

import platformdirs
import vl_convert

VEGA_LITE = "6.4"
_builders: list[Thread] = []


def cache_file() -> Path:
    """Where this release's bundle is kept."""
    release = vl_convert.__version__  # type: ignore[attr-defined]
    return platformdirs.user_cache_path("heldout") / f"vega-lite-{VEGA_LITE}-{release}.js"


def prefetch() -> None:
    """Fill an empty cache while other work goes on. vl-convert holds the interpreter's lock, hence a process."""
    if _builders or _cached():
        return
    import subprocess

    command = [sys.executable, "-P", "-m", __name__]
    _builders.append(Thread(target=lambda: subprocess.run(command, capture_output=True, check=False), daemon=True))
    _builders[0].start()


@cache
def vega_bundle() -> str:
    """The script, which defines `vegaEmbed`."""
    for builder in _builders:
        builder.join()
    if script := _cached():
        return script
    script = vl_convert.javascript_bundle(vl_version=VEGA_LITE)  # type: ignore[call-arg]
    with suppress(OSError):  # a read-only home costs time, not the report
        _store(script)
    return script


def _cached() -> str | None:
    try:
        return cache_file().read_text("utf-8")
    except (OSError, UnicodeError):
        return None


def _store(script: str) -> None:
    from tempfile import TemporaryDirectory

    file = cache_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, file.name)
        draft.write_text(script, "utf-8")
        draft.replace(file)


if __name__ == "__main__":
    vega_bundle()
