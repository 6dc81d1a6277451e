"""How labels are matched, and which of two is the positive one unless the user says."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from heldout.errors import InputError
from heldout.messages import say

USUAL_PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("n", "y"))


def spelling(label: Any) -> str:
    """A label as text, the same whether it was read as a number, a boolean or a word."""
    if isinstance(label, bool | np.bool_):
        return str(label).lower()
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label).strip()


def find_label(label: Any, labels: Sequence[Any]) -> int | None:
    """The position of a label that the user typed: exactly, or else loosely (case, 1.0, true for 1) if one fits."""
    for same in (spelling, loose_spelling):
        wanted = same(label)
        found = [index for index, each in enumerate(labels) if same(each) == wanted]
        if len(found) == 1:
            return found[0]
    return None


def loose_spelling(label: Any) -> str:
    text = spelling(label).casefold().removesuffix(".0")
    return {"true": "1", "false": "0"}.get(text, text)


def default_positive(classes: Sequence[Any], first: int, rows: int) -> tuple[int, str]:
    """Which of two sorted classes is positive, and why. `first` of the `rows` are of the first class."""
    words = [spelling(label).lower() for label in classes]
    for pair in USUAL_PAIRS:
        if set(words) == set(pair):
            index = words.index(pair[1])
            return index, say('"{label}" usually marks the positive class.', label=classes[index])
    if 2 * first == rows:
        return 1, say('The classes are equally common, and "{label}" comes last in sort order.', label=classes[1])
    index = int(2 * first > rows)
    return index, say('"{label}" is the rarer class.', label=classes[index])


def with_partner(label: Any, hints: Sequence[Any]) -> tuple[Any, Any]:
    """The only label in the truth, and the other class: from the hints, or the other half of a pair like no/yes.

    The hints are the predicted labels and then the positive class, which may be None.
    """
    if isinstance(label, bool):
        return label, not label
    for hint in hints:
        if hint is not None and find_label(hint, [label]) is None:
            return label, hint
    text = spelling(label)
    partner = next((pair[1 - pair.index(text.lower())] for pair in USUAL_PAIRS if text.lower() in pair), None)
    if partner is not None and not isinstance(label, str):
        return label, type(label)(partner)
    if partner is not None:
        return label, partner.upper() if text.isupper() else partner.title() if text.istitle() else partner
    if hints[-1] is None:
        raise InputError(f'The truth is "{label}" in every row, so the positive class is unknown. Give --positive.')
    return label, f"not {label}" if isinstance(label, str) else label - 1
