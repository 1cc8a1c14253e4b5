"""The order of a question's answers, from how they are worded."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import NamedTuple

from reducta.files.numbers import number
from reducta.files.words import fold, load, words
from reducta.school.reading.survey.wording import WORDS, any_of, pattern, spelled_out, tone

MOST_ANSWERS = 20  # spellings in one column, slips included
MIDDLE = 0.5

_PLACED = 0.8  # the share of cells that must be on a scale
_PLAIN, _WEAK = 0.72, 0.3  # the strength of an answer without an adverb, and of "not very"
_SLIP = 0.8  # how alike two spellings must be
_OPTION = r"^\(?(?:[a-h]|(\d\d?)) ?[.)、:=–-] ?(?=\D)|\((\d\d?)分?\)$|^(\d\d?) ?(?=\(|$)"
_EMOJI_STYLE = "[\\s\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]"  # variation selectors and skin tones
_EMOJI = "[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]"
_STARS, _FULL_STARS = "[★⭐🌟]{1,10}☆*", 5
_LEVEL = r"(?:[一二三四五1-5a-eⅠ-Ⅴ]|i{1,3}|iv) ?[级級类類档]|(?:level|tier|stage) ?[1-5a-e]\b"
_AMOUNT = r"\d+(?:,\d{3})*(?:\.\d+)?"


@dataclass(frozen=True)
class Order:
    """Where each answer lies, from 0 for the least to 1 for the most."""

    places: Mapping[str, float]  # by spelling; those that cannot be placed are missing
    two_sided: bool = False  # as from "disagree" to "agree", and not from "none" upwards
    tone: int = 0  # 1 if the words say that the top is worrying, -1 if the bottom
    symptoms: bool = False  # whether they are those of a list of symptoms, such as the PHQ-9
    # The known words by which each spelling was placed, without whatever else was typed.
    gists: Mapping[str, str] = field(default_factory=dict)


class _Built(NamedTuple):
    """An answer such as "not very satisfied", taken apart."""

    stem: str  # what is left: "satisfied"
    strength: float  # below 0 for a denial
    side: str  # the list of [sides] with one of its words, if any
    graded: bool  # whether it has an adverb


def is_unanswered(text: str) -> bool:
    """Whether a cell says that there is no answer."""
    if text[:1].isdigit():
        return False
    word = spelled_out(text)
    return word in words("unanswered", WORDS) or not word.strip("-–—/\\. ")


def order_in_words(counts: Mapping[str, int]) -> Order | None:
    """The order of a column's answers, given how often each stands, if they are a scale.

    >>> order = order_in_words({"很不满意": 2, "比较满意": 3, "一般": 5, "不太满意": 1})
    >>> sorted(order.places, key=order.places.get), order.two_sided, order.tone
    (['很不满意', '不太满意', '一般', '比较满意'], True, -1)
    """
    if len(counts) > MOST_ANSWERS:
        return None
    if faces := _order_of_faces(counts):
        return faces
    bare = _without_subject({text: _bare(text) for text in counts})
    unsure = [text for text in counts if bare[text] in words("unsure", WORDS)]
    counts = {text: count for text, count in counts.items() if text not in unsure}
    order = _order({bare[text] for text in counts})
    known = {**_ladder(), **order.places}
    if any(re.search("half|一半", word) for word in bare.values()):
        known |= dict.fromkeys(words("vague", WORDS), MIDDLE / 2)
    # Notes hold words such as "often" too, and don't repeat.
    options = bool(order.places) or _are_most((it for it in counts if counts[it] > 1), counts)
    gists = {
        it: gist for it in counts if (gist := _gist(bare[it], order, options or counts[it] > 1))
    }
    places = {text: known[gist] + _times(bare[text]) for text, gist in gists.items()}
    if order.tone < 0:  # Among degrees of getting on well, "we often argue" is the worst.
        quarrels = (it for it in places if gists[it] not in order.places and tone(bare[it]) > 0)
        places |= {text: -places[text] for text in quarrels}
    # "Often early" and "often late" hold the same word, and are different answers.
    loose = {
        bare[it]: place for it, place in places.items() if bare[it] != gists[it] and counts[it] > 1
    }
    graded = [place for word, place in loose.items() if not _is_reply(word)]
    if len(set(graded)) < len(graded):
        return None
    places = _with_numbered(places, counts) or places
    if not places or not _are_most(places, counts):
        return None
    if order.two_sided and MIDDLE not in places.values():
        places |= dict.fromkeys(unsure, MIDDLE)
        gists |= {text: bare[text] for text in unsure}
    symptoms = any(word in words("symptom_days", WORDS) for word in bare.values())
    return replace(order, places=places, gists=gists, symptoms=symptoms)


def _order_of_faces(counts: Mapping[str, int]) -> Order | None:
    """Of answers that are one emoji each, or a row of stars."""
    signs = {text: re.sub(_EMOJI_STYLE, "", text) for text in counts}
    faces = {text: _table("faces")[it] for text, it in signs.items() if it in _table("faces")}
    if faces and _are_most(faces, counts):
        return Order(faces, True, -1, gists=signs)
    stars = {text: len(it.rstrip("☆")) for text, it in signs.items() if re.fullmatch(_STARS, it)}
    if not stars or not _are_most(stars, counts):
        return None
    top = max(_FULL_STARS, *stars.values())
    return Order({text: (it - 1) / (top - 1) for text, it in stars.items()}, True, gists=signs)


def _are_most(answers: Iterable[str], counts: Mapping[str, int]) -> bool:
    return sum(map(counts.__getitem__, answers)) >= _PLACED * sum(counts.values())


def _order(answers: set[str]) -> Order:
    """The answers that are wholly made of known words and of one word that they share."""
    fixed = {word: place for word in answers if (place := _fixed(word)) is not None}
    middles = {word for word in answers - fixed.keys() if _is_middle(word)}
    worded = (word for word in answers - fixed.keys() - middles if re.search(r"\w", word))
    built = {word: _build(word) for word in sorted(worded)}
    stems = Counter(each.stem for each in built.values() if each.stem)
    for word, each in built.items():  # "dissatisfied" beside "satisfied"
        base = re.sub("^(dis|un|in|im)", "", each.stem)
        if base != each.stem and (base in stems or tone(base) < 0):
            built[word] = _Built(base, -each.strength, "less", each.graded)
    stem, uses = [*Counter(it.stem for it in built.values() if it.stem).most_common(1), ("", 0)][0]
    graded = any(each.graded for each in built.values() if each.stem == stem)
    # "Smoker" and "non-smoker" are two labels, and one word among others is no scale.
    if not (uses > 1 and (graded or tone(stem))) and not (uses and tone(stem) and middles):
        stem = ""
    built = {word: each for word, each in built.items() if each.stem in ("", stem)}
    sides = {each.side for each in built.values()} - {""}
    denials = sum(each.strength < 0 for each in built.values())
    severity = any(pattern_of("severity").search(word) for word in answers - built.keys())
    two_sided = not severity and (bool(sides) or denials > 1 or bool(middles and built))
    middles |= {word for word in fixed if two_sided and abs(fixed[word] - MIDDLE) < _WEAK / 3}
    places = fixed | dict.fromkeys(middles, MIDDLE)
    for word, each in built.items():
        one_sided = each.strength if each.strength > 0 else (1 + each.strength) / 5
        places[word] = MIDDLE + each.strength / 2 if two_sided else one_sided
    judged = bool(sides & {"good", "best", "bad", "worst"})
    return Order(places, two_sided, 1 if severity else -1 if judged else tone(stem))


def _without_subject(bare: dict[str, str]) -> dict[str, str]:
    """Answers such as "no anxiety" and "mild anxiety" as "no" and "mild"."""
    first = next(iter(bare.values()), "")
    for ending in (first[start:] for start in range(1, len(first))):
        if len(bare) < 2 or not all(word.endswith(ending) for word in bare.values()):
            continue
        rest = {text: word.removesuffix(ending).strip() for text, word in bare.items()}
        if all(_fixed(word) is not None for word in rest.values()):
            return rest
    return bare


@lru_cache(maxsize=1024)
def _bare(text: str) -> str:
    """An answer without its letter, number or emoji, and what is said in brackets."""
    word = spelled_out(text)
    word = re.sub(_OPTION, "", re.sub(_EMOJI, "", word).strip() or word).strip()
    return (re.sub(r"\(.*\)|〖.*〗", "", word).strip() or word).strip(" .。!()")


@cache
def _table(name: str) -> dict[str, float]:
    places = load(WORDS)[name]
    return {word: int(at) / 100 for at in places for word in words(f"{name}.{at}", WORDS)}


@cache
def pattern_of(name: str) -> re.Pattern[str]:
    """Finds the words of one table of places."""
    return re.compile(any_of(_table(name)))


@cache
def _ladder() -> dict[str, float]:
    return _table("severity") | _table("amount")


def _is_middle(word: str) -> bool:
    return word in words("middle", WORDS) or word.startswith(("neither ", "既不"))


def _fixed(word: str) -> float | None:
    """The place of a word such as "often", which an adverb moves away from the middle."""
    if word in _ladder():
        return _ladder()[word]
    adverb = pattern_of("adverbs").match(word)
    if not adverb or (place := _ladder().get(word[adverb.end() :].strip())) is None:
        return None
    return place + (_table("adverbs")[adverb[0]] - _PLAIN) / (2 if place > MIDDLE else -2)


def _build(word: str) -> _Built:
    word, weakly = pattern("negations.weak").subn(" ", word)
    adverbs = [_table("adverbs")[each] for each in pattern_of("adverbs").findall(word)]
    word, denials = pattern("negations.full").subn(" ", pattern_of("adverbs").sub(" ", word))
    side = next((it for it in load(WORDS)["sides"] if pattern(f"sides.{it}").search(word)), "")
    word = pattern(f"sides.{side}").sub(" ", word) if side else word
    strength = _WEAK if weakly else max(adverbs, default=1 if side in ("best", "worst") else _PLAIN)
    turns = weakly + denials + (side in ("less", "bad", "worst"))
    stem = re.sub(r"\W+", " ", word).strip().removeprefix("有")
    return _Built(stem, strength * (-1) ** turns, side, bool(adverbs or weakly or side))


def _gist(word: str, order: Order, is_option: bool) -> str | None:
    """The known answer, also behind a slip of the pen or in "Yes, but only sometimes"."""
    if word in order.places:
        return word
    if word.isascii() and len(word) > 3:
        alike = max(_SLIP, 1 - 2 / len(word))  # two letters at most, however long the answer
        for close in difflib.get_close_matches(word, [*order.places, *_ladder()], 1, alike):
            return close
    if not is_option:
        return None
    inside = [it for name in ("severity", "amount") for it in pattern_of(name).findall(word)]
    telling = [it for it in inside if len(it) > 1 and it not in words("bare_replies", WORDS)]
    opening = [it for it in inside if re.match(f"{re.escape(it)}[,:;]", word)]
    return max(telling or opening, key=len, default=None)


def _is_reply(word: str) -> bool:
    """Whether an answer is "yes" or "no", with a reason after it."""
    return re.match(f"(?:{pattern('bare_replies').pattern}|[是有否])[,:;]", word) is not None


def _times(word: str) -> float:
    """A nudge, so that "3 times a week" comes after "once a week"."""
    count = re.search(rf"\d+|{pattern('counts').pattern}", word)
    if not count:
        return 0
    times = int(count[0]) if count[0].isdecimal() else 1 + words("counts", WORDS)[count[0]]
    return (min(times, 9) + _lean(word) / 2) / 100


def _lean(word: str) -> int:
    """1 for "more than", and -1 for "less than"."""
    return bool(pattern("above").search(word)) - bool(pattern("below").search(word))


def _with_numbered(places: Mapping[str, float], counts: Mapping[str, int]) -> dict[str, float]:
    """Forms may number the answers, or word the two ends alone: "never", 2, 3, "always"."""
    found = {text: re.search(_OPTION, spelled_out(text)) for text in counts}
    numbers = {text: int(it[it.lastindex]) for text, it in found.items() if it and it.lastindex}
    if len(numbers) < 2 or not places or numbers.keys() <= places.keys():
        return {}
    low, high = min(numbers.values()), max(numbers.values())
    for text in places.keys() - numbers.keys():
        if places[text] == MIDDLE:
            return {}
        numbers[text] = low - 1 if places[text] < MIDDLE else high + 1
    low, high = min(numbers.values()), max(numbers.values())
    lowest = min(places, key=places.__getitem__)
    falling = (places[lowest] < MIDDLE) == (2 * numbers[lowest] > low + high)
    shares = {text: (value - low) / max(high - low, 1) for text, value in numbers.items()}
    return {text: 1 - share if falling else share for text, share in shares.items()}


def order_of_ranges(counts: Mapping[str, int]) -> Order | None:
    """The order of answers such as "under 5 hours" and "1001-2000".

    >>> order = order_of_ranges({"7-8 hours": 9, "More than 8 hours": 2, "Less than 5 hours": 3})
    >>> list(order.places)
    ['Less than 5 hours', '7-8 hours', 'More than 8 hours']
    """
    keys: dict[str, tuple[float, int]] = {}
    ranges = 0
    for text in counts if len(counts) <= MOST_ANSWERS else ():
        word = re.sub(r"^[a-h][.、)]", "", spelled_out(text))
        ends = [number(each, ".") or 0 for each in re.findall(_AMOUNT, word)]
        if _ladder().get(word) == 0:
            ends = [0]
        if not 0 < len(ends) <= 2 or ends != sorted(ends):
            continue
        lean = _lean(word)
        ranges += len(ends) == 2 or lean != 0 or ends == [0]
        keys[text] = sum(ends) / len(ends), lean
    steps = sorted(set(keys.values()))
    if len(steps) < 2 or 2 * ranges < len(keys) or not _are_most(keys, counts):
        return None
    rising = sorted(keys, key=keys.__getitem__)
    return Order({text: steps.index(keys[text]) / (len(steps) - 1) for text in rising})


def named_levels(counts: Mapping[str, int]) -> dict[str, list[str]]:
    """The spellings of each level, if the answers are levels or none.

    >>> named_levels({"一级": 2, "无": 9, "二级预警": 1}), named_levels({"大一": 5, "大二": 4})
    ({'一级': ['一级'], '二级': ['二级预警']}, {})
    """
    levels: dict[str, list[str]] = {}
    for text in counts if len(counts) <= MOST_ANSWERS else ():
        if found := re.match(_LEVEL, text, re.IGNORECASE):
            level = next((it for it in levels if fold(it) == fold(found[0])), found[0])
            levels.setdefault(level, []).append(text)
        elif _ladder().get(_bare(text)) != 0:
            return {}
    return levels
