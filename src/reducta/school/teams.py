"""Peer-help teams, in which a student's difficulties meet members who do not have them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Team:
    """A list that may be handed to students: it says nothing of their traits."""

    ids: tuple[str, ...]
    names: tuple[str, ...]  # a student's id where the sheet gives no name
