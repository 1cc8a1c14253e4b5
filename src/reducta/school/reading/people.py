"""Who in a second file is who in the class: by whichever id both have, else by name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import polars as pl

from reducta.files.cells import as_text
from reducta.school.reading.fields import Field
from reducta.school.reading.roster import NAME_LISTS
from reducta.school.reading.vocabulary import is_a

_TELLING_ID = 5  # characters. Shorter ids recur from class to class, so names must bear them out.


@dataclass(frozen=True, eq=False)
class People:
    """Some rows, by all that may say who they are."""

    ids: dict[str, pl.Series]  # by header
    names: dict[str, pl.Series]  # a column such as "User" is tried both ways

    @classmethod
    def of(cls, columns: pl.DataFrame) -> "People":
        """Columns of text under their headers."""

        def headed(kind: str) -> list[pl.Series]:
            return [column for column in columns if is_a(column.name, kind)]

        ids = {c.name: c for c in columns if not is_a(c.name, "name", "given_name", "family_name")}
        names = {c.name: c for c in columns if not is_a(c.name, "id")}
        if parts := headed("given_name")[:1] + headed("family_name")[:1]:
            whole = pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()
            names = {n: c for n, c in names.items() if not is_a(n, "given_name", "family_name")}
            names = {" ".join(part.name for part in parts): whole, **names}
        return cls(ids, names)


@dataclass(frozen=True, eq=False)
class Pairing:
    """Rows of the class (`student`) and of the other file (`person`)."""

    pairs: pl.DataFrame
    namesakes: pl.DataFrame  # pairs that only a name suggests, where several people have it
    keys: pl.Series  # the other file's column by which most were paired
    named: bool = True  # whether that holds names

    def in_sequence(self) -> "Pairing":
        """With namesakes paired in the order of their rows, where both sides have as many."""
        student, person = pl.col("student"), pl.col("person")
        even = pl.len().over(person) == pl.len().over(student)
        paired = self.namesakes.filter(
            even, student.rank().over(person) == person.rank().over(student)
        )
        return replace(
            self, pairs=pl.concat([self.pairs, paired]), namesakes=self.namesakes.filter(~even)
        )


def identifying(fields: Sequence[Field], *chosen: Field) -> pl.DataFrame:
    """The columns whose headers say that they hold ids or names, and any others that do."""
    found = [f for f in fields if f.role != "item" and is_a(f.stem, "id", *NAME_LISTS)]
    filled = (field for field in (*chosen, *found) if field.cells.count())
    return pl.DataFrame({field.name: as_text(field.cells) for field in filled})


def pair_people(ours: People, theirs: People) -> Pairing:
    """Pair by the ids that most have in common, and by name those who lack that id."""
    by_name = max(
        (
            _by_name(mine, theirs, header)
            for mine, header in product(ours.names.values(), theirs.names)
        ),
        key=lambda found: found.pairs.height + found.namesakes.height,
        default=Pairing(_nobody(), _nobody(), pl.Series(dtype=pl.String)),
    )
    both_named = all(any(h not in side.ids for h in side.names) for side in (ours, theirs))
    by_id = [
        (_by_id(mine, other), mine, other)
        for (header, mine), other in product(ours.ids.items(), theirs.ids.values())
        if header not in ours.names or mine.str.contains(r"\d").any()
    ]
    for pairs, mine, other in sorted(by_id, key=lambda each: -each[0]["student"].n_unique()):
        if pairs.is_empty() or 2 * pairs.height < by_name.pairs.height:
            break
        if both_named and _is_chance(pairs, by_name, mine):
            continue
        # Ids that differ only in their spelling pair with their own spelling.
        same = mine.gather(pairs["student"]) == other.gather(pairs["person"])
        pairs = pairs.filter(~pl.col("person").is_duplicated() | same)
        rest = (
            found.filter(
                mine.gather(found["student"]).is_null() | other.gather(found["person"]).is_null()
            ).join(pairs, "person", "anti")
            for found in (by_name.pairs, by_name.namesakes)
        )
        named, namesakes = (found.join(pairs, "student", "anti") for found in rest)
        return Pairing(pl.concat([pairs, named]), namesakes, other, named=False)
    return by_name


def _by_id(mine: pl.Series, other: pl.Series) -> pl.DataFrame:
    """Ids as they stand, or else within names, as in "2026001 Li Na"."""
    pairs = _equal(id_key(mine), id_key(other))
    if pairs.height:
        return pairs
    named = other.str.contains(r"\s|\p{Han}")
    within = other.str.extract(rf"([A-Za-z]?\d{{{_TELLING_ID},}})").set(
        ~named.fill_null(False), None
    )
    return _equal(id_key(mine), id_key(within))


def _is_chance(pairs: pl.DataFrame, by_name: Pairing, ids: pl.Series) -> bool:
    """Whether equal ids belong to people of different names, as two kinds of id may."""
    named = pl.concat([by_name.pairs, by_name.namesakes])
    agreeing = pairs.join(named, ["student", "person"]).height
    short = (ids.str.len_chars() < _TELLING_ID).all()
    return 2 * agreeing < pairs.height and (short or 2 * named.height > pairs.height)


def _by_name(mine: pl.Series, theirs: People, header: str) -> Pairing:
    """Names as they stand, and then with their parts in any order."""
    mine, other = _plain(mine), _plain(theirs.names[header])
    exact = _equal(*(names.str.replace_all(" ", "") for names in (mine, other)))
    loose = _equal(*(_sorted_parts(names) for names in (mine, other)))
    pairs = pl.concat([exact, loose.join(exact, "person", "anti")])
    account = next((ids for name, ids in theirs.ids.items() if name not in theirs.names), other)
    pairs = pairs.with_columns(account=account.gather(pairs["person"]))
    shared = pl.col("person").is_duplicated()
    if account is not other:
        shared |= pl.col("account").drop_nulls().n_unique().over("student") > 1
    clear, unclear = (pairs.filter(which).drop("account") for which in (~shared, shared))
    return Pairing(clear, unclear, theirs.names[header].alias(header))


def _equal(mine: pl.Series, other: pl.Series) -> pl.DataFrame:
    students = mine.replace("", None).to_frame("key").with_row_index("student")
    return students.join(other.to_frame("key").with_row_index("person"), "key").drop("key")


def _nobody() -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(["student", "person"], pl.get_index_type()))


def id_key(ids: pl.Series) -> pl.Series:
    """Without its letter case, leading zeros, and the "#" that Brightspace puts before it."""
    return ids.str.to_lowercase().str.replace(r"^#?0*(.)", "$1")


def _plain(names: pl.Series) -> pl.Series:
    """Without case, accents and punctuation."""
    letters = names.str.normalize("NFKD").str.replace_all(r"[\x{300}-\x{36f}'’]", "")
    return letters.str.to_lowercase().str.replace_all(r"[\W_]+", " ").str.strip_chars()


def _sorted_parts(names: pl.Series) -> pl.Series:
    """Chinese names have no spaces, so each character is a part."""
    parts = names.str.extract_all(r"\p{Han}|[^\p{Han} ]+")
    return parts.list.eval(pl.element().sort()).list.join(" ")  # list.sort is far slower on text


def name_key(names: pl.Series) -> pl.Series:
    """The same for "Li, Na" and "na li"."""
    return _sorted_parts(_plain(names))
