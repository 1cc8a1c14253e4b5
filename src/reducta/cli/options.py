"""The options that several commands share. Their help is in messages/help.toml."""

from collections.abc import Iterable
from math import isfinite
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from reducta.errors import ReductaError
from reducta.messages import Message

# Whether a file can be read is for its reader to say, in the user's language.
File = Annotated[Path, Argument(metavar="FILE", readable=False)]
Gradebook = Annotated[Path, Argument(metavar="GRADEBOOK", readable=False)]
Model = Annotated[Path, Argument(metavar="MODEL", readable=False)]

# What is shown
Lang = Annotated[Literal["en", "zh"] | None, Option("--lang")]
Json = Annotated[bool, Option("--json")]
All = Annotated[bool, Option("--all")]
Explain = Annotated[bool, Option("--explain")]
Anonymize = Annotated[bool, Option("--anonymize")]
Out = Annotated[Path | None, Option("--out", metavar="FILE", readable=False)]

# How a file is read
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME")]
Encoding = Annotated[str | None, Option("--encoding", metavar="NAME")]
Id = Annotated[str | None, Option("--id", metavar="COL")]
Ignore = Annotated[list[str] | None, Option("--ignore", metavar="COL")]
Use = Annotated[list[str] | None, Option("--use", metavar="COL")]

# How a gradebook is read
Outcome = Annotated[str | None, Option("--outcome", metavar="COL")]
Fail = Annotated[list[str] | None, Option("--fail", metavar="VALUE")]
PassMark = Annotated[str | None, Option("--pass-mark", metavar="N|N%")]
Until = Annotated[str | None, Option("--until", metavar="COL")]
Order = Annotated[list[str] | None, Option("--order", metavar="COL,COL...")]
OutOf = Annotated[list[str] | None, Option("--out-of", metavar="COL=N")]
Chapter = Annotated[list[str] | None, Option("--chapter", metavar="COL=NAME")]
Match = Annotated[list[str] | None, Option("--match", metavar="MODELCOL=SHEETCOL")]

# How a platform's records are read, and where the work is done
Assessment = Annotated[str | None, Option("--assessment", metavar="COL")]
Mark = Annotated[str | None, Option("--mark", metavar="COL")]
Attempts = Annotated[Literal["best", "last", "first"] | None, Option("--attempts")]
Outcomes = Annotated[Path | None, Option("--outcomes", metavar="FILE", readable=False)]
By = Annotated[list[str] | None, Option("--by", metavar="COL")]
Scheduler = Annotated[str | None, Option("--scheduler", metavar="ADDRESS")]

# How a context is read and searched
Scale = Annotated[
    Literal["nominal", "ordinal", "interordinal", "threshold"] | None, Option("--scale")
]
Threshold = Annotated[float | None, Option("--threshold", metavar="N")]
MinSupport = Annotated[int, Option("--min-support", metavar="N", min=0, show_default=False)]
Limit = Annotated[int | None, Option("--limit", metavar="N", min=0)]

_READING = (
    *("sheet", "encoding", "id", "ignore", "use", "scale", "threshold", "missing"),
    *("outcome", "fail", "pass_mark", "until", "order", "out_of", "chapter", "match"),
    *("assessment", "mark", "attempts", "outcomes"),
)


def reading(ctx: typer.Context) -> dict[str, Any]:
    """The reading options that were given, as the library's keywords of the same names."""
    given = {name: ctx.params[name] for name in _READING if is_given(ctx.params.get(name))}
    for name in given.keys() & {"out_of", "chapter", "match"}:
        given[name] = _pairs(name, given[name])
    if "out_of" in given:
        given["out_of"] = {column: _maximum(text) for column, text in given["out_of"].items()}
    if len(given.get("order", ())) == 1:  # a name with a comma needs one --order for each column
        given["order"] = [name.strip() for name in given["order"][0].replace("，", ",").split(",")]
    return given


def is_given(value: object) -> bool:
    """Whether an option was used. A number 0 was."""
    return value is not False and value not in (None, (), [])


def _pairs(name: str, texts: Iterable[str]) -> dict[str, str]:
    pairs = {}
    for text in texts:
        left, _, right = map(str.strip, text.rpartition("="))
        if not (left and right):
            raise ReductaError(Message("cli.not_a_pair", option=name.replace("_", "-"), text=text))
        pairs[left] = right
    return pairs


def _maximum(text: str) -> float:
    try:
        if isfinite(maximum := float(text)) and maximum > 0:
            return maximum
    except ValueError:
        pass
    raise ReductaError(Message("cli.not_a_maximum", text=text))
