"""Cells that list a student's traits, told apart from notes and from lists of people."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise

from reducta.files.words import fold, words
from reducta.school.reading.survey.answers import is_unanswered
from reducta.school.reading.survey.wording import HAN, WORDS, is_just, is_sentence

# An option may hold commas, so these part the items only where a column has nothing stronger.
_STRONG = r"[┋|;；\r\n]"
_ANY = rf"{_STRONG}|[,，、](?![^(（]*[)）])|(?<={HAN})[\s/]+(?={HAN})"
# Common Chinese surnames, but not those that also end a word before 老师, as in 信任 and 课程.
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余杜叶魏苏吕丁卢姚沈"
    "钟姜崔谭陆范汪廖石金韦贾夏傅邹熊孟秦邱侯江尹薛闫段雷龙黎陶贺毛郝顾龚邵钱戴莫孔汤赖武康施洪庄柳欧乔"
)
_TITLED = (
    r"\b(?:Mr|Mrs|Ms|Miss|Dr|Prof|Professor)\.? [A-Z][a-z]"
    rf"|[{_SURNAMES}](?:老师|教授|医生|主任|书记|辅导员)"
)
_LONGEST = 2000  # characters of a cell that lists options
_DENIAL = "(?:no|not any|没有|暂无|无) ?(?:known |particular |current |明显|特殊)?(.+)"
_MOSTLY = 0.6  # of a list's entries are traits, and not notes or names
_RECURRING = 0.3  # of a list's entries also stand in other company
_TRIED = 200  # distinct cells, which show whether a column is worth splitting to its end
_FEW_ITEMS = 8  # so few may all differ by chance


class Names:
    """The students' names, to be recognised in other cells."""

    def __init__(self, names: Iterable[str]) -> None:
        parted = [self._parts(name) for name in set(names)]
        self._whole = {parts for parts in parted if len(parts) > 1}
        self._single = {part for parts in parted for part in parts if len(part) > 1}

    @staticmethod
    def _parts(text: str) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", fold(text)))

    def within(self, text: str) -> bool:
        """Whether text names a student, or someone with a title such as "Dr" or 老师.

        "Young carer" does not, though Tess Young is in the class.

        >>> names = Names(["Tess Young", "王小明"])
        >>> [names.within(it) for it in ("Tess Y.", "hit by Tess", "被王小明欺负", "Young carer")]
        [True, True, True, False]
        """
        if re.search(_TITLED, text):
            return True
        parts = self._parts(text)
        known = [part in self._single for part in parts]
        if any(known) and all(it or len(part) == 1 for it, part in zip(known, parts, strict=True)):
            return True
        if any(pair in self._whole or pair[::-1] in self._whole for pair in pairwise(parts)):
            return True
        proper = re.findall(r"(?<=\W)[A-Z]\w+|\w+(?=['’]s)", text)
        runs = (re.findall(f"(?=({HAN}{{{size}}}))", text) for size in (2, 3, 4))
        return any(fold(word) in self._single for found in (proper, *runs) for word in found)


@dataclass(frozen=True)
class Listing:
    """A column's cells, taken as lists."""

    items: Mapping[str, list[str]]  # each trait as first typed, and the cells that list it
    notes: list[str]  # the cells with an entry that is a remark or names a student
    people: bool  # whether the entries are mostly students' names
    plausible: bool  # whether they are mostly traits, given that the column should hold some
    evident: bool  # whether the cells alone show a list: the same items in changing company


def read_listing(counts: Mapping[str, int], names: Names) -> Listing:
    """Split each distinct cell, given how often it stands. Of free text, only the first."""
    trial = _listing(dict(islice(counts.items(), _TRIED)), names)
    return _listing(counts, names) if trial.plausible and len(counts) > _TRIED else trial


def _listing(counts: Mapping[str, int], names: Names) -> Listing:
    strong = sum(bool(re.search(_STRONG, text)) for text in counts)
    long_options = strong and any("┋" in text or text.endswith(";") for text in counts)
    entries = {text: _entries(text, _STRONG if long_options else _ANY) for text in counts}
    spellings: dict[str, str] = {}
    cells: dict[str, list[str]] = {}
    for text, listed in entries.items():
        for item in listed:
            cells.setdefault(spellings.setdefault(fold(item), item), []).append(text)
    uses = Counter({item: sum(map(counts.__getitem__, texts)) for item, texts in cells.items()})
    named = {item for item in cells if names.within(item)}
    remarks = {item for item in cells if uses[item] == 1 and is_sentence(item)}
    items = {item: texts for item, texts in cells.items() if item not in named | remarks}

    def share(some: Iterable[str]) -> float:
        return sum(map(uses.__getitem__, some)) / max(uses.total(), 1)

    repeated = share(item for item in items if uses[item] > 1) >= _RECURRING
    plausible = share(items) >= _MOSTLY and (repeated or len(items) < _FEW_ITEMS)
    mixing = share(item for item, texts in items.items() if len(set(map(fold, texts))) > 1)
    several = any(len(listed) > 1 for listed in entries.values())
    return Listing(
        items=items,
        notes=sorted({text for item in named | remarks for text in cells[item]}),
        people=share(named) > 1 - _MOSTLY,
        plausible=plausible,
        evident=plausible and several and mixing >= _RECURRING,
    )


def _entries(text: str, separator: str) -> list[str]:
    typed = re.sub("〖[^〗]*〗", "", text[:_LONGEST])  # 问卷星 puts what was typed beside "其他" so
    items = (item.strip().rstrip("。.") for item in re.split(separator, typed))
    return list({fold(item): item for item in items if not _is_nothing(item)}.values())


@lru_cache(maxsize=1024)
def _is_nothing(item: str) -> bool:
    """Whether an entry such as "nil" or "No concerns" lists no trait. "No friends" is one."""
    word = re.sub(r"^[a-h][.、] ?", "", fold(item))
    if not re.search(r"\w", word) or word in words("nothing", WORDS) or is_unanswered(item):
        return True
    denial = re.fullmatch(_DENIAL, word)
    return denial is not None and is_just(denial[1], "traits")
