"""Each column of an observation sheet as traits, or the reason why it gives none.

Only what is known to belong is used unasked: ticks, degrees, ordered answers and lists of traits.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from reducta.errors import Question, ReductaError
from reducta.files.cells import MAX_TEXT_CELLS, require_shape
from reducta.files.ticks import mixes_signs, read_ticks, tick
from reducta.files.words import fold
from reducta.messages import Message
from reducta.school.gradebook import Options
from reducta.school.reading.fields import Field
from reducta.school.reading.roles import is_free_text
from reducta.school.reading.sheet import ClassSheet
from reducta.school.reading.survey import ladders, roles
from reducta.school.reading.survey.answers import named_levels, order_in_words, order_of_ranges
from reducta.school.reading.survey.directions import by_question
from reducta.school.reading.survey.ladders import SHARED, Replies
from reducta.school.reading.survey.lists import Listing, Names, read_listing
from reducta.school.reading.survey.scales import in_own_language
from reducta.school.reading.survey.traits import Held, Reading, Trait, end, ticked
from reducta.school.reading.survey.wording import (
    asks,
    is_plain,
    is_sentence,
    option,
    says,
    tone,
    worries,
)
from reducta.school.reading.vocabulary import listed

_SLIPS = 0.1  # the share of other words up to which a column of yes and no is still ticks
_COMMON = 1 / 3  # a yes that is rarer is a trait, whatever the question
_FEWEST_STEPS = 3  # from which answers in words are a scale whatever the header mentions


class ColumnReader:
    """Reads the columns of one sheet, and keeps the notes that come up meanwhile."""

    def __init__(
        self,
        sheet: ClassSheet,
        fields: Sequence[Field],
        names: Names,
        options: Options,
        threshold: float,
    ) -> None:
        self.sheet, self.names, self.threshold = sheet, names, threshold
        self.replies = {field: Replies(field) for field in fields}
        self.orders = {
            sheet.find(name, "answers"): _given_order(name, order)
            for name, order in options.answers.items()
        }
        self.ends = {sheet.find(name, "worrying"): end(it) for name, it in options.worrying.items()}
        cut, used = sheet.find_all([*options.cut], "cut"), sheet.find_all(options.use, "use")
        self.asked = {*used, *self.ends, *cut, *self.orders}
        ticks = read_ticks([each.cells for each in self.replies.values()])
        self.ticks = dict(zip(fields, ticks, strict=True))
        self.tops = Counter(
            max(it.numbers.values()) for it in self.replies.values() if it.is_rating
        )
        self.alone = sum(not roles.why_by_header(it) and not it.has_dates for it in fields) == 1
        self.crosses = options.crosses
        self.crossed: list[str] = []  # the columns whose crosses could be ticks or noes
        self.notes: list[Message] = []
        self.cautions: list[Message] = []  # about cells that could hide a student's difficulty
        self.unordered: list[Replies] = []  # a few labels each, which may be answers on a scale

    def read(self, field: Field) -> Reading:
        """The first way of reading that the cells bear out."""
        replies, ticks = self.replies[field], self.ticks[field]
        if why := self._unless_asked(field, roles.why_by_header(field)):
            return why
        if given := self._order_for(replies):
            self._mention(
                replies, [it for it in replies.counts if fold(it) not in map(fold, given)]
            )
            return ladders.given_ladder(replies, given)
        if [*replies.counts] == [option(field.name)]:  # a chosen option stands in its own column
            ticks = replies.among([*replies.counts])
        if ticks is not None:
            why = self._unless_asked(field, roles.why_not_ticks(field))
            return why or self._ticks(replies, ticks)
        self._require_no_stray(replies)
        order = order_in_words(replies.counts)
        if order and not replies.numbers.keys() - order.places.keys():
            few = len(set(order.places.values())) < _FEWEST_STEPS
            if why := self._unless_asked(field, roles.why_background(field) if few else None):
                return why
            self._mention(replies, [text for text in replies.counts if text not in order.places])
            return ladders.ordered_ladder(replies, order, "words")
        if replies.numbers:
            return self._unless_asked(field, roles.why_not_measure(field)) or self._numbers(replies)
        if worries(field.name) and (levels := named_levels(replies.counts)):
            return self._levels(replies, levels)
        if order := order_of_ranges(replies.counts):
            why = self._unless_asked(field, roles.why_background(field))
            return why or ladders.ordered_ladder(replies, order, "quantity")
        return self._unless_asked(field, roles.why_not_list(field)) or self._words(replies)

    def unanswered(self, fields: Iterable[Field]) -> list[Message]:
        """A note on the cells of these columns that could not be told from having no trait."""
        said = {text for field in fields for text in self.replies[field].unanswered}
        words = listed(sorted(text for text in said if tick(text) is None))
        return [Message("reading.unknown_traits", words=words)] if words else []

    def _unless_asked(self, field: Field, why: Message | None) -> Message | None:
        return None if field in self.asked else why

    def _order_for(self, replies: Replies) -> list[str] | None:
        """The user's order for this column, or for another with its answers if we know of none."""
        if replies.field in self.orders:
            return self.orders[replies.field]
        said = set(map(fold, replies.counts))
        fitting = (it for it in self.orders.values() if said and said <= set(map(fold, it)))
        order = next(fitting, None)
        known = order and (replies.numbers or order_in_words(replies.counts))
        return None if known else order

    def _ticks(self, replies: Replies, ticks: NDArray[np.bool_]) -> Reading:
        field = replies.field
        noes = [text for text in replies.counts if tick(text) is False]
        # Under "Do you feel safe?", it is the noes that are worrying. Not so under
        # "Wellbeing referral", as is seen from their being the rule.
        usual = ticks.sum() > replies.total(noes) or says(field.name, "feeling")
        well = usual and tone(field.name) < 0 and any(map(str.isalpha, noes))
        # "Do you live on campus?" and "Do you have someone to talk to?" name no difficulty.
        common = ticks.mean() > _COMMON and not is_plain(field.name)
        either = common and asks(field.name) and any(map(str.isalpha, noes))
        if (well or either) and (order := order_in_words(replies.counts)):
            return ladders.ordered_ladder(replies, order, "yes_no")
        if not ticks.any() and says(field.stem, "remark") and field not in self.asked:
            return Message("reading.why_remark")
        if mixes_signs([*replies.counts]) and replies.cells.null_count() > _SLIPS * len(ticks):
            ticks = self._among_crosses(replies, ticks)
        if self.ends.get(field, 0) >= 0:
            return [(ticked(field.name), ticks)]
        name = in_own_language(Message("survey.lacks", column=field.name))
        return [(Trait(name, field.name), replies.among(noes) if noes else ~ticks)]

    def _among_crosses(self, replies: Replies, ticks: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Among empty cells, a cross may be a no, or a second person's way to tick."""
        both = replies.among([it for it in replies.counts if tick(it)])
        checks = replies.among([it for it in replies.counts if tick(it, beside_checks=True)])
        crosses = (both & ~checks).sum()
        if ticks.sum() == checks.sum() and crosses > replies.cells.null_count():
            return ticks
        if self.crosses:
            return both if self.crosses == "ticks" else checks
        if min(checks.sum(), crosses) > 1:  # A single odd sign is a slip.
            self.crossed.append(replies.field.name)
        key = "survey.crosses_tick" if ticks.sum() == both.sum() else "survey.crosses_deny"
        self.cautions.append(Message(key, column=replies.field.name))
        return ticks

    def questions(self) -> list[Question]:
        """About the columns read so far."""
        message = Message("survey.which_crosses", columns=listed(self.crossed))
        return [Question("crosses", message, ("ticks", "noes"), "ticks")] if self.crossed else []

    def _numbers(self, replies: Replies) -> Reading:
        field, values = replies.field, set(replies.numbers.values())
        if values == {1, 2} and field not in self.asked:
            return Message("survey.why_codes")
        self._mention(replies, [text for text in replies.counts if text not in replies.numbers])
        if all(0 <= value <= 1 for value in values):
            reached = replies.valued(replies.numbers) >= self.threshold
            good = reached.mean() > 1 / 2 and by_question(field.name, "quantity")[0] < 0
            if good or self.ends.get(field, 0) < 0:  # as attendance is
                return ladders.quantity_ladder(replies)
            self.notes += [Message("reading.degrees", column=field.name, threshold=self.threshold)]
            return [(ticked(field.name), reached)]
        if replies.is_rating:
            return ladders.rating_ladder(replies, self.tops)
        return ladders.quantity_ladder(replies)

    def _words(self, replies: Replies) -> Reading:
        field, asked = replies.field, replies.field in self.asked
        listing = read_listing(replies.counts, self.names)
        expected = (self.alone and not asked) or says(field.stem, "traits")
        if listing.evident or (expected and listing.plausible):
            # A survey also asks what students think, own and do.
            worrying = any(tone(text) > 0 for text in (field.name, *listing.items))
            if asks(field.name) and not (asked or expected or worrying):
                return Message("survey.why_choices")
            return self._items(replies, listing)
        if asked:
            return self._categories(replies)
        if listing.people:
            return Message("survey.why_people")
        if is_free_text(field):
            return Message("reading.why_remark")
        self.unordered.append(replies)
        return Message("survey.why_labels")

    def _items(self, replies: Replies, listing: Listing) -> list[Held]:
        field = replies.field
        self._require_room(len(listing.items))
        self.notes.append(Message("reading.listed_traits", column=field.name))
        if listing.notes:
            rows = self.sheet.grid.rows.filter(replies.among(listing.notes)).to_list()
            self.cautions.append(Message("survey.remarks", column=field.name, rows=listed(rows)))
        safe, found = not (roles.why_by_header(field) or roles.why_not_list(field)), []
        for item, cells in listing.items.items():
            name = item
            if is_sentence(field.name):  # "Exams" means little without its question.
                name = in_own_language(Message("survey.answer", column=field.name, answer=item))
            common = safe and replies.total(cells) >= SHARED
            trait = ticked(item).chosen(1) if worries(field.name) else ticked(item)
            trait = replace(trait, name=name, column=field.name, listed=True, shareable=common)
            found.append((trait, replies.among(cells)))
        return found

    def _levels(self, replies: Replies, levels: Mapping[str, list[str]]) -> list[Held]:
        """A trait for each, as 一级 is the gravest level in some schools and the mildest in others.

        Where most students have no level, to have any is a difficulty.
        """
        column, found = replies.field.name, []
        flagged = sum(map(replies.total, levels.values())) <= len(replies.cells) / 2
        for level, texts in levels.items():
            name = in_own_language(Message("survey.answer", column=column, answer=level))
            found.append((Trait(name, column, difficulty=flagged or None), replies.among(texts)))
        return found

    def _categories(self, replies: Replies) -> list[Held]:
        """A trait for each label, such as "housing=dormitory"."""
        field = replies.field
        spellings: dict[str, list[str]] = {}
        for text in replies.counts:
            spellings.setdefault(fold(text), []).append(text)
        self._require_room(len(spellings))
        category = Trait("", field.name, difficulty=False)
        safe, found = roles.has_impersonal_labels(field), []
        for texts in sorted(spellings.values()):
            common = safe and replies.total(texts) >= SHARED and not self.names.within(texts[0])
            trait = replace(category, name=f"{field.name}={texts[0]}", shareable=common)
            found.append((trait, replies.among(texts)))
        names = listed([trait.name for trait, _ in found])
        self.notes.append(Message("reading.scaled", column=field.name, traits=names))
        return found

    def _require_room(self, traits: int) -> None:
        require_shape(self.sheet.grid.source, self.sheet.grid.height, traits, MAX_TEXT_CELLS)

    def _mention(self, replies: Replies, odd: list[str]) -> None:
        if odd:
            values = {"column": replies.field.name, "answers": listed(odd)}
            self.cautions.append(Message("survey.odd_answers", count=replies.total(odd), **values))

    def _require_no_stray(self, replies: Replies) -> None:
        """A word among ticks may mean either. Beside "yes" and "no", "sometimes" is an answer."""
        ticks = [text for text in replies.counts if tick(text) is not None]
        strays = [text for text in replies.counts if text not in ticks]
        if not any(map(tick, ticks)) or replies.numbers.keys() & strays:
            return
        # A survey's answers are words, and some of them are noes.
        signs = all(map(tick, ticks)) or any(tick(it) and not it.isalpha() for it in ticks)
        few = replies.total(strays) <= _SLIPS * replies.total(replies.counts)
        if all(it.isalpha() for it in ticks if tick(it)) and order_in_words(replies.counts):
            return
        mostly = signs and replies.total(ticks) >= replies.total(strays)
        if (few or mostly) and not roles.why_not_list(replies.field):
            where = self.sheet.locate(replies.field, replies.cells.is_in(strays))
            raise ReductaError(Message("reading.not_a_tick", **where))


def _given_order(column: str, text: str) -> list[str]:
    answers = [each.strip() for each in re.split(r"(?<=[^\s<＜])\s*[<＜]\s*(?=\S)", str(text))]
    if len(answers) < 2 or len(set(map(fold, answers))) < len(answers):
        raise ReductaError(Message("survey.bad_order", column=column, order=text), "answers")
    return answers
