"""The names of a context's objects or attributes, and the way between names and positions."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.messages import Message

Names = Sequence[Hashable]

_REPEATED = -1
_COMMA = re.compile("[,，、]")
_TRUTH = bool, np.bool_


def settle(names: Iterable[Hashable] | None, count: int, setting: str) -> Names:
    """Exactly `count` names, which are positions if none are given."""
    if names is None:
        return range(count)
    if isinstance(names, np.ndarray):
        names = names.tolist()
    settled = names if isinstance(names, range) else tuple(names)
    if len(settled) != count:
        message = Message("context.name_count", setting=setting, given=len(settled), needed=count)
        raise ReductaError(message, setting)
    return settled


def require_distinct(attributes: Names) -> None:
    """Results name their attributes, so two with one name could not be told apart."""
    if not isinstance(attributes, range) and len(set(attributes)) < len(attributes):
        [(name, _)] = Counter(attributes).most_common(1)
        raise ReductaError(Message("context.repeated_name", name=name))


class Index:
    """Finds names. Where no name is a whole number, a position will do for one.

    >>> Index("abc").locate(["c", 0]).tolist()
    [2, 0]
    """

    def __init__(self, names: Names) -> None:
        self._names = names
        self._positions: dict[Hashable, int] = {}
        for position, name in enumerate(names):
            self._positions[name] = _REPEATED if name in self._positions else position

    def locate(self, wanted: Iterable[Hashable]) -> NDArray[np.intp]:
        """The position of each name. A lone string or number is one name."""
        several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        return np.fromiter(map(self._find, wanted if several else [wanted]), np.intp)

    def _find(self, name: Hashable) -> int:
        position = self._positions.get(name) if isinstance(name, Hashable) else None
        if position == _REPEATED:
            raise ReductaError(Message("context.repeated_name", name=name))
        if isinstance(name, _TRUTH):  # True equals 1, so a mask would pass for names.
            named = position is not None and isinstance(self._names[position], _TRUTH)
            position = position if named else None
        elif position is None and isinstance(name, int | np.integer) and not self._numbered:
            position = int(name) if 0 <= name < len(self._names) else None
        if position is None:
            raise ReductaError(Message("context.unknown_name", name=name))
        return position

    @cached_property
    def _numbered(self) -> bool:
        return any(isinstance(name, int | np.integer) for name in self._names)


def pick(names: Names, positions: NDArray[np.integer]) -> tuple[Hashable, ...]:
    """The names at some positions."""
    return tuple(map(names.__getitem__, positions.tolist()))


def braced(names: Iterable[Hashable]) -> str:
    """Names written as a set."""
    return f"{{{', '.join(map(str, names))}}}"


def parse(text: str, names: Names) -> list[Hashable]:
    """The names in a list that a user typed, with or without braces. A name may hold commas.

    >>> parse("{big, old, 7}", ["big, old", 7])
    ['big, old', 7]
    """
    known, text = {str(name).strip(): name for name in names}, text.strip()
    if text not in known and text[:1] + text[-1:] == "{}":
        text = text[1:-1]
    most = 1 + max((len(_COMMA.findall(name)) for name in known), default=0)
    cuts, found, at = [-1, *(comma.start() for comma in _COMMA.finditer(text)), len(text)], [], 0
    while at + 1 < len(cuts):
        pieces = [text[cuts[at] + 1 : stop].strip() for stop in cuts[at + 1 : at + 1 + most]]
        size = max((size for size, piece in enumerate(pieces, 1) if piece in known), default=0)
        if size:
            found.append(known[pieces[size - 1]])
        elif pieces[0] not in ("", "∅"):
            [nearest] = get_close_matches(pieces[0], known, 1, 0) or ["∅"]
            raise ReductaError(
                Message("context.mistyped_attribute", name=pieces[0], nearest=nearest)
            )
        at += max(1, size)
    return found


def joined(first: Names, second: Names) -> Names:
    """Both in turn. Indexes are counted on, and a name that is taken gets its position."""
    if isinstance(first, range) and isinstance(second, range):
        return range(len(first) + len(second))
    taken, later = set(first), enumerate(second, len(first) + 1)
    return (*first, *(f"{name} [{at}]" if name in taken else name for at, name in later))
