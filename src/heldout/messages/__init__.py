"""Sentences that reach a result or a report, and their translations.

The English catalogue is the set of literals passed to `say`. Every other language is a folder of TOML files
beside this module that maps those literals to its own. The Korean text is model-translated. Its sentences put a noun
between a placeholder and a particle, because the particle's form depends on the sound before it.
"""

from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any


class Message(str):
    """An English sentence that remembers its template and values, so that it can be said again in another language."""

    template: str
    values: dict[str, Any]


class _Filler(Formatter):
    """Writes 41,414 where a few significant digits would give 4.141e+04."""

    def format_field(self, value: Any, format_spec: str) -> str:
        text = format(value, format_spec)
        return f"{value:,.0f}" if format_spec.endswith("g") and "e+" in text and abs(value) < 1e12 else text


def say(template: str, /, **values: Any) -> Message:
    """Fill a `str.format` template, which must be a literal. Users' text goes in the values and is never translated."""
    message = Message(_Filler().vformat(template, (), values))
    message.template, message.values = template, values
    return message


def translate(text: Any, language: str) -> Any:
    """Say a message in `language`, with the messages among its values. Anything else comes back as it is."""
    if language == "en" or not isinstance(text, Message):
        return text
    values = {name: translate(value, language) for name, value in text.values.items()}
    return _Filler().vformat(catalogue(language).get(text.template, text.template), (), values)


def listing(names: Any, most: int = 5) -> Message:
    """Quote the first few names and count the rest."""
    quoted = [f'"{name}"' for name in names]
    if len(quoted) <= most:
        return say("{names}", names=", ".join(quoted))
    return say("{names} and {count:,} more", names=", ".join(quoted[:most]), count=len(quoted) - most)


@cache
def catalogue(language: str) -> dict[str, str]:
    """English template -> its translation."""
    import tomllib

    files = sorted((Path(__file__).parent / language).glob("*.toml"))
    return {english: text for file in files for english, text in tomllib.loads(file.read_text("utf-8")).items()}
