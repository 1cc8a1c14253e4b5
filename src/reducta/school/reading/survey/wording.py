"""What the wording of a question says of it."""

import re
from collections.abc import Iterable
from functools import cache

from reducta.files.words import fold, squeeze, words

WORDS = "school/reading/survey/words"
HAN = "[\u4e00-\u9fff]"

_LONGEST = 300  # characters of a header that are read
_NUMBERING = r"^(?:[QqTt第]?\d{1,3}题?\s*[、．)）:：]|[Qq]?\d{1,3}\.(?!\d))\s*"
# A row of a grid: "How often…? [Feeling down]" in Google Forms, and "题干—行标题" in 问卷星.
_GRID_ROW = rf"^.{{12,}} \[(.{{3,}})\]$|^.{{4,}}—(?=.*{HAN})(.{{2,}})$"
_QUESTION = r"\byour?\b|是否|有无|[你您]"  # Headers of hand-kept sheets end in "?" too.
_YES_OR_NO = (
    rf"({HAN})[不没]\1|or not|有无|yes ?/ ?no"  # as in 会不会, which asks and denies nothing
)
_NUMBERED = r"问题 ?[\d一二三四五六七八九十]+"  # 问题3 is "question 3", and no problem
# Who a statement is about, with the topic in "my sleep is" and 我对未来.
_SUBJECT = (
    r"\b(?:you \w+ )?(?:my|your)\b(?: \w+){0,2}|\b(?:i|you)\b(?:['’]\w+)?"
    rf"|[我你您](?:[的对与和]{HAN}{{0,6}})?"
)
_NOBODY = r"(?:\bnobody|\bno one|没有?人)"
_FILLERS = rf"(?: \w+){{0,3}}? (?:self-)?|{HAN}{{0,3}}?"


def any_of(listed: Iterable[str], *, whole: bool = True) -> str:
    """A pattern for the longest of some words. English ones must begin a word, or be a `whole`."""
    end = "(?![a-z])" * whole
    return "|".join(
        rf"(?<![a-z]){re.escape(word)}{end}" if word.isascii() else re.escape(word)
        for word in sorted(listed, key=len, reverse=True)
    )


@cache
def pattern(name: str, *, whole: bool = True) -> re.Pattern[str]:
    """Finds the words of one list."""
    return re.compile(any_of(words(name, WORDS), whole=whole))


def spelled_out(text: str) -> str:
    """Folded text without contractions or underscores.

    >>> spelled_out("I can’t_Relax")
    'i can not relax'
    """
    text = fold(text[:_LONGEST]).replace("_", " ")
    return re.sub(r"(?:(?<=can)|(?<!ca)n)['’]t\b", " not", text)


def says(header: str, kind: str) -> bool:
    """Whether a header holds a word of a list."""
    return pattern(f"headers.{kind}").search(spelled_out(header)) is not None


def is_just(header: str, kind: str) -> bool:
    """Whether the whole header is in a list."""
    return squeeze(header) in words(f"headers.{kind}", WORDS, squeeze)


def question(header: str) -> str:
    """A header without its number, and a grid's row without the question above the grid.

    >>> question("3、我睡不好"), question("How often do you feel these? [Low mood]")
    ('我睡不好', 'Low mood')
    """
    text = " ".join(header.split())
    text = re.sub(_NUMBERING, "", text) or text
    row = re.match(_GRID_ROW, text[:_LONGEST])
    return (row[1] or row[2]).strip() if row else text


def option(header: str) -> str | None:
    """The option, where a question with several answers has a column for each.

    >>> option("你的困扰(学业)"), option("Debt")
    ('学业', None)
    """
    found = re.search(r"[(（]([^(（]+)[)）]$", header[-_LONGEST:])
    return found[1] if found else None


def bluntly(header: str) -> str:
    """A question for a name or an id as a gradebook would head it.

    >>> bluntly("What is your preferred name?"), bluntly("1、您的学号：")
    ('name', '学号')
    """
    return pattern("headers.polite").sub("", spelled_out(question(header))).strip(" ?:*().")


def length(text: str) -> float:
    """In words, of which Chinese has about one for two characters."""
    return max(len(text.split()), len(re.findall(HAN, text)) / 2)


def is_sentence(text: str) -> bool:
    """Whether text is longer than the name of a trait."""
    return length(text) > 3


def asks(header: str) -> bool:
    """Whether a header is a question, and not the name of a trait."""
    return re.search(_QUESTION, spelled_out(header)) is not None


def complains(text: str) -> bool:
    """Whether a statement denies something, as complaints do: "Nobody listens to me"."""
    return is_sentence(text) and pattern("tone.denials").search(_said(text)) is not None


def tone(text: str) -> int:
    """1 if more of this is worrying, -1 if less is, and 0 if the words don't tell.

    >>> [tone(it) for it in ("Worry", "Enjoyment", "我睡不好", "I don't feel lonely", "Sleep")]
    [1, -1, 1, -1, 0]
    """
    text = _said(text)
    lacking, denied, worry, well = _tones()
    if lacking.search(text):
        return 1
    if denied.search(text):
        return -1
    # A denial further off may or may not turn a good word round.
    good = well.search(text) and (worry.search(text) or not complains(text))
    return bool(worry.search(text)) - bool(good)


def is_plain(text: str) -> bool:
    """Whether nothing in a question could turn its `tone` round.

    >>> [is_plain(it) for it in ("I feel stressed", "I can handle stress", "I can't handle stress")]
    [True, False, True]
    >>> is_plain("I have no trouble sleeping"), is_plain("Nobody listens to me")
    (False, True)
    """
    said, (_, denied, worry, _) = _said(text), _tones()
    coping, denial = pattern("tone.coping", whole=False).pattern, pattern("tone.denials").pattern
    if re.search(f"(?:{denial})(?:{_FILLERS})(?:{coping})", said):
        return tone(text) > 0
    marked = worry.sub("!", denied.sub("", re.sub(r"\b(?:un|dis)(?=\w{4})", "!", said)))
    before = marked.rpartition("!")[0]
    turned = re.search(f"{denial}|{pattern('tone.seldom').pattern}", before)
    hedged = re.search(f"{coping}|(?<![不没])(?:{pattern('tone.hedges').pattern})(?! not)", marked)
    return bool(tone(text)) and not (turned or hedged)


def is_direct(text: str) -> bool:
    """Whether a worry or a good word is what a question asks about, and not only a part of it.

    >>> [is_direct(it) for it in ("How often do you feel lonely at night?", "I drink to relax")]
    [True, False]
    """
    said, (lacking, _, worry, well) = _said(text), _tones()
    matches = (found for it in (lacking, worry, well) if (found := it.search(said)))
    if not (first := min(matches, key=re.Match.start, default=None)):
        return False
    lead, rest = said[: first.start()], said[first.end() :]
    subject = re.search(_SUBJECT, lead)
    between = pattern("tone.linking").sub("", lead[subject.end() :] if subject else lead)
    opens = not re.search(r"\w", between) if subject else length(between) <= 2
    # The rest of the word and one more, as in "panic attacks", and then only what qualifies it.
    ending = (
        rf"[a-z]*(?: [a-z]+|{HAN}{{1,2}})??(?: ?[^\w ]|$| ?(?:{pattern('tone.joining').pattern}))"
    )
    return opens and re.match(ending, rest) is not None


def worries(text: str) -> bool:
    """Whether the name of a trait plainly tells of a difficulty."""
    return tone(text) > 0 and is_plain(text)


def reassures(text: str) -> bool:
    """Whether the name of a trait tells of something good, a pastime, or a worry that is over.

    >>> [reassures(it) for it in ("Has a friend", "Chess club", "No debt", "Handles stress")]
    [True, True, True, True]
    >>> [reassures(it) for it in ("Bites nails", "Anxious when called on", "Poor self-control")]
    [False, False, False]
    """
    said, (lacking, _, worry, _) = _said(text), _tones()
    if not (found := worry.search(said)):
        needs = pattern("tone.needs", whole=False).pattern
        met = re.search(rf"(?:\bhas|\bhave|有)(?:{_FILLERS})(?:{needs})", said)
        good = bool(met) or tone(text) < 0 or says(text, "pastimes")
        return good and not (lacking.search(said) or pattern("tone.denials").search(said))
    turns = (pattern(f"tone.{it}", whole=it != "coping") for it in ("denials", "seldom", "coping"))
    return not worries(text) and any(it.search(said[: found.start()]) for it in turns)


def _said(text: str) -> str:
    """Without the words that only look like a worry or a denial."""
    text = re.sub(_YES_OR_NO, "", spelled_out(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)))
    return pattern("tone.lookalikes", whole=False).sub(" ", re.sub(_NUMBERED, "", text))


@cache
def _tones() -> tuple[re.Pattern[str], ...]:
    worry, well, needs = (pattern(f"tone.{it}", whole=False) for it in ("worry", "well", "needs"))
    lack, good = pattern("tone.lacking").pattern, f"{well.pattern}|{needs.pattern}"
    opposite = "|".join(word for word in words("tone.well", WORDS) if word.isascii())
    lacking = (
        rf"(?:{lack})(?:{_FILLERS})(?:{good})|(?:{good})眠?[很较]?(?:差|低|不足|下降|不集中|不着)"
        rf"|\b(?:un|dis|de)(?:{opposite})|(?:{good})less|{_NOBODY}(?!.*(?:{worry.pattern})).*"
    )
    denied = rf"(?:\b(?:not|never) (?:feel |get )?|(?:不|没有)会?(?:感到|觉得)?)(?:{worry.pattern})"
    return re.compile(lacking), re.compile(denied), worry, well
