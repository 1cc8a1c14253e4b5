"""The names of a context's objects or attributes, and the way between names and positions."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.messages import Message

Names = Sequence[Hashable]

_REPEATED = -1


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


def index(names: Names) -> dict[Hashable, int]:
    """What `locate` looks names up in."""
    positions: dict[Hashable, int] = {}
    for position, name in enumerate(names):
        positions[name] = _REPEATED if name in positions else position
    return positions


def locate(wanted: Iterable[Hashable], positions: Mapping[Hashable, int]) -> NDArray[np.intp]:
    """The position of each name. A lone string is one name, not its letters."""
    found = []
    for name in [wanted] if isinstance(wanted, str) else wanted:
        if name not in positions:
            raise ReductaError(Message("context.unknown_name", name=name))
        if positions[name] == _REPEATED:
            raise ReductaError(Message("context.repeated_name", name=name))
        found.append(positions[name])
    return np.array(found, np.intp)


def pick(names: Names, positions: NDArray[np.intp]) -> tuple[Hashable, ...]:
    """The names at some positions."""
    return tuple(names[position] for position in positions.tolist())
