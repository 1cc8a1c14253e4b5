"""Peer-help teams, in which a student's difficulties meet members who do not have them."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from reducta import bits, work
from reducta.bits import Words, lowest_bit
from reducta.errors import ReductaError
from reducta.fca.context import Context
from reducta.jit import kernel
from reducta.messages import Message

Integers = NDArray[np.int64]

_WARM_ROUNDS, _COLD_ROUNDS = 60, 20
_SWAPS_A_STUDENT, _FEWEST_SWAPS, _MOST_SWAPS = 150, 2_000, 300_000  # in a round


@dataclass(frozen=True)
class Team:
    """A list that may be handed to students: it says nothing of their traits."""

    ids: tuple[str, ...]
    names: tuple[str, ...]  # a student's id where the sheet gives no name


def form_teams(context: Context, names: Sequence[str], size: int) -> tuple[Team, ...]:
    """Teams of about `size`, with as few students as can be found who share a trait with all
    their team. After that, each trait is spread as evenly as can be found.
    """
    if not isinstance(size, Integral) or size < 2:
        raise ReductaError(Message("groups.team_size", size=size), "team_size")
    ids = [str(id) for id in context.objects]
    # By name, never by row: a counsellor may well have sorted the sheet by a trait.
    order = sorted(range(len(ids)), key=lambda at: (names[at].casefold(), names[at], ids[at]))
    count = max(1, min(-(-len(ids) // size), len(ids) // 2))  # Nobody is left alone.
    teams: dict[int, list[int]] = {}
    for student, team in zip(order, _assign(context.rows[order], count).tolist(), strict=True):
        teams.setdefault(team, []).append(student)
    return tuple(
        Team(tuple(ids[at] for at in members), tuple(names[at] for at in members))
        for members in teams.values()
    )


def _assign(rows: Words, count: int) -> Integers:
    """Each student's team, by simulated annealing: swaps keep the sizes balanced."""
    random = np.random.default_rng(0)
    teams = random.permutation(len(rows)) % count
    sizes = np.bincount(teams, minlength=count)
    best, least = teams, (np.inf, np.inf)
    swaps = min(max(_FEWEST_SWAPS, _SWAPS_A_STUDENT * len(rows)), _MOST_SWAPS)
    warmth = [*np.geomspace(0.4, 0.08, _WARM_ROUNDS) * sizes.max(), *[0.0] * _COLD_ROUNDS]
    holders = _holders(rows, teams, count)
    for done, temperature in enumerate(warmth):
        work.report(Message("groups.forming_teams"), done / len(warmth))
        if temperature and least[0] == 0:
            continue  # Everyone is matched, so only the spreading is left.
        if done == _WARM_ROUNDS:
            teams, holders = best.copy(), _holders(rows, best, count)
        pairs = random.integers(len(rows), size=(swaps, 2))
        _swap(rows, teams, sizes, holders, pairs, temperature * random.standard_exponential(swaps))
        cost = holders[holders == sizes[:, None]].sum(), np.square(holders, dtype=np.int64).sum()
        if cost < least:
            best, least = teams.copy(), cost
    return best


def _holders(rows: Words, teams: Integers, count: int) -> NDArray[np.int32]:
    """For each team and trait, how many members have it."""
    traits = bits.unpack(rows, 64 * rows.shape[1])
    traits = traits[:, : 1 + np.flatnonzero(traits.any(axis=0)).max(initial=0)]
    holders = np.zeros((count, traits.shape[1]), np.int32)
    students, had = np.nonzero(traits)
    np.add.at(holders, (teams[students], had), np.int32(1))
    return holders


@kernel
def _swap(
    rows: Words,
    teams: Integers,
    sizes: Integers,
    holders: NDArray[np.int32],
    pairs: Integers,
    allowances: NDArray[np.float64],
) -> None:
    """Let each pair change places, if that leaves no more unmatched than its allowance."""
    for k in range(len(pairs)):
        one, other = pairs[k, 0], pairs[k, 1]
        if teams[one] == teams[other]:
            continue
        unmatched = crowding = 0
        for word in range(rows.shape[1]):
            differing = rows[one, word] ^ rows[other, word]
            while differing:
                bit = lowest_bit(differing)
                differing &= differing - np.uint64(1)
                loses, gains = teams[other], teams[one]
                if rows[one, word] >> np.uint64(bit) & np.uint64(1):
                    loses, gains = gains, loses
                there, here = holders[loses, 64 * word + bit], holders[gains, 64 * word + bit] + 1
                unmatched += here * (here == sizes[gains]) - there * (there == sizes[loses])
                crowding += here - there
        if unmatched > allowances[k] or (unmatched == 0 and crowding > 0 and not allowances[k]):
            continue
        for student, team in ((one, teams[other]), (other, teams[one])):
            for word in range(rows.shape[1]):
                left = rows[student, word]
                while left:
                    holders[teams[student], 64 * word + lowest_bit(left)] -= 1
                    holders[team, 64 * word + lowest_bit(left)] += 1
                    left &= left - np.uint64(1)
            teams[student] = team
