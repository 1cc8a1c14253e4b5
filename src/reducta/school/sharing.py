"""What of a course's outcome and columns may stand in a model file or an anonymous copy."""

import re
from collections.abc import Collection
from hashlib import sha256

from reducta.school.gradebook import Column, Outcome
from reducta.school.reading.headers import column_key
from reducta.school.reading.meanings import meaning
from reducta.school.reading.outcomes import is_code
from reducta.school.reading.survey.wording import says
from reducta.school.reading.vocabulary import is_a, mentions

WITHHELD = "…"  # in place of the failing words that are not shared

_IDENTITIES = ("id", "name", "given_name", "family_name", "person")
_DIGEST = re.compile("#[0-9a-f]{8}")
_LIKE_A_PERSON = re.compile(r"@|\d{5}|[A-Z][^\W\d]*[.,]*\s+[A-Z]")  # an address, id or full name


def shared_outcome(outcome: Outcome) -> Outcome:
    """With only the failing words that are everyday ones, or that many students have.

    >>> shared_outcome(Outcome("Result", ("F", "absent (Ada was ill)", "ask Bo"))).fail
    ('F', 'absent', '…')
    """

    def shared(word: str) -> str:
        bare = re.split("[(（]", word)[0].strip()
        if word in outcome.common or is_code(word):
            return word
        return bare if meaning(bare).sense not in ("text", "blank") else WITHHELD

    return Outcome(
        outcome.name,
        tuple(dict.fromkeys(map(shared, outcome.fail))),
        outcome.pass_mark,
        outcome.maximum,
        outcome.by_words,
        outcome.fail_from,
        outcome.only_named,
        outcome.common,
    )


def is_identity(header: str) -> bool:
    """Whether a column says who the student is."""
    return is_a(header, *_IDENTITIES)


def is_about_people(header: str) -> bool:
    """Whether a column's cells are likely to name people, such as tutors."""
    return is_identity(header) or says(header, "people") or mentions(header, "contact")


def shared_label(column: Column, label: str) -> str:
    """A category's label, or its digest if it may name a person or a section."""
    private = column.personal or is_about_people(column.name) or is_a(column.name, "section")
    return digest(label) if private or _LIKE_A_PERSON.search(label) else label


def digest(label: str) -> str:
    """What a later sheet's label can be recognised by, though it cannot be read."""
    if _DIGEST.fullmatch(label):
        return label
    return "#" + sha256(column_key(label).encode()).hexdigest()[:8]


def shared_column(column: Column, labels: Collection[str], chapter: str | None = None) -> Column:
    """Its header and scale, with these `labels`. Any other label may be one student's alone."""
    return Column(
        column.name,
        column.kind,
        column.maximum,
        column.stated,
        column.pass_mark,
        tuple(labels),
        chapter,
        column.optional,
        column.weight,
        column.mean,
        column.spread,
    )
