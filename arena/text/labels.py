"""Short labels for long names, which still tell the names apart."""

import itertools
from collections.abc import Iterable

_START, _AROUND = 5, 2


def labels_of(names: Iterable[str], width: int) -> dict[str, str]:
    """Return a short label for each name.

    A label keeps the start of its name, and each place where it first differs from another name.
    """
    names = list(dict.fromkeys(names))
    labels = {name: _label(name, names, width) for name in names}
    shown = list(labels.values())
    return {name: label if shown.count(label) == 1 else name for name, label in labels.items()}


def short_hash(commit: str) -> str:
    """Return the start of a commit's hash, which is enough for git to find it."""
    return commit[:10]


def _label(name: str, names: list[str], width: int) -> str:
    if len(name) <= width:
        return name
    partings = {_shared_start(name, other) for other in names if other != name}
    kept = set(range(_START)).union(*(range(p, p + _AROUND) for p in partings))
    last = max(partings, default=0)
    # Any spare room goes to the text after the last difference, and then to the text before it.
    for place in (*range(last, len(name)), *range(last, 0, -1)):
        if len(kept) >= width - 2:
            break
        kept.add(place)
    runs = itertools.groupby(enumerate(name), lambda letter: letter[0] in kept)
    return "".join("".join(c for _, c in run) if shown else "…" for shown, run in runs)


def _shared_start(first: str, second: str) -> int:
    return sum(itertools.takewhile(bool, map(str.__eq__, first, second)))
