"""Every setting, declared once: its name, type and default, and the commands that take it.

The command line's options, the page's fields and the keywords of `learn` and its kin are all made
from `SETTINGS`. A setting's help is in messages/help.toml, and its label in messages/form.toml.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import wraps
from typing import Any, Literal, TypeVar, get_args, get_origin

from reducta.errors import require_choice
from reducta.messages import Language, catalogue

Result = TypeVar("Result")
Attempts = Literal["best", "last", "first"]
Shift = Literal["ask", "keep", "curve"]
SameClass = Literal["new", "same"]
Status = Literal["contacted", "resolved", "dismissed"]
Scale = Literal["nominal", "ordinal", "interordinal", "threshold"]

# The class of each method, as a path so that `--help` needs no NumPy. The first is the default.
METHODS = {
    "validated": "reducta.school.methods.validated:ValidatedRules",
    "dla": "reducta.school.methods.exact:DlaRules",
    "wzy": "reducta.school.methods.exact:WzyRules",
}

_MARKS = "rules predict update watch review"
_SCHOOL = f"{_MARKS} groups"
_OF_ONE_COURSE = ("chapter", "order")  # of no use in a list across courses
_CONTEXTS = "concepts implications reducts convert explore"


@dataclass(frozen=True)
class Setting:
    """One thing that a user can choose."""

    name: str
    # An annotation, or a dict of choices. A `Sequence` repeats; a `Mapping` has a value per column.
    type: Any
    commands: str  # their names, with spaces between
    metavar: str = ""  # what stands for the value in help; "COL" is a column, and "FILE" a path
    default: Any = None
    keyword: bool = True  # whether it is handed to the library; if not, the command acts on it

    @property
    def repeats(self) -> bool:
        return get_origin(self.type) is Sequence

    @property
    def per_column(self) -> bool:
        """Whether it holds pairs, most often of a column and a value."""
        return get_origin(self.type) is Mapping

    @property
    def choices(self) -> tuple[str, ...]:
        if isinstance(self.type, dict):
            return tuple(self.type)
        return get_args(self.type) if get_origin(self.type) is Literal else ()

    @property
    def scalar(self) -> Any:
        """The type of one typed value: str, bool, int or float."""
        types = get_args(self.type)[self.per_column :] or (self.type,)
        return next((each for each in (str, bool, int, float) if each in types), str)

    def checked(self, value: Any) -> Any:
        """A value in its usual form. None stands for the default, and one item for a list of it."""
        if self.per_column:
            return dict(value or {})
        if self.repeats and self.metavar == "FILE":  # a frame is iterable, but is one file
            return (
                tuple(value) if isinstance(value, list | tuple) else (value,) * (value is not None)
            )
        if isinstance(value, date):
            return value.isoformat()
        if self.repeats:
            alone = isinstance(value, str) or not isinstance(value, Iterable | None)
            return tuple(map(str, [value] if alone else () if value is None else value))
        if self.choices and value is not None:
            require_choice(self.name, value, self.choices)
        return self.default if value is None else value


def _reading(commands: str, metavar: str = "", default: Any = None) -> Any:
    return field(default=default, metadata={"commands": commands, "metavar": metavar})


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read a sheet: the reading options of the commands, under the same names.

    >>> Options(outcome="Final", ignore="Quiz 1").ignore
    ('Quiz 1',)
    """

    outcome: str | None = _reading("rules update review groups", "COL")
    fail: Sequence[str] = _reading("rules update review groups", "VALUE", ())
    pass_mark: float | str | None = _reading("rules update watch review groups", "N|N%")
    fail_from: float | None = _reading("rules update review groups", "N")
    out_of: Mapping[str, float] = _reading(f"{_MARKS} groups", "COL=N")
    shift: Shift = _reading("predict update review", default="ask")
    means: Mapping[str, str] = _reading(f"{_MARKS} groups", "CODE=MEANING")
    until: str | None = _reading("rules predict watch", "COL")
    chapter: Mapping[str, str] = _reading("rules predict watch", "COL=NAME")
    order: Sequence[str] = _reading("rules predict watch", "COL,COL...", ())
    ignore: Sequence[str] = _reading(f"{_SCHOOL} reducts induce", "COL", ())
    use: Sequence[str] = _reading("rules watch groups", "COL", ())
    id: str | None = _reading(f"{_SCHOOL} {_CONTEXTS} induce", "COL")
    name: str | None = _reading(_MARKS, "COL")
    email: str | None = _reading("predict watch", "COL")
    section: str | None = _reading("predict watch", "COL")
    tutor: str | None = _reading("predict watch", "COL")
    assessment: str | None = _reading(_MARKS, "COL")
    mark: str | None = _reading(_MARKS, "COL")
    attempts: Attempts = _reading(_MARKS)
    outcomes: Any = _reading("rules update review", "FILE")  # a path or a frame
    join: Sequence[Any] = _reading(f"{_MARKS} groups", "FILE", ())  # paths or frames
    start: date | str | None = _reading(_MARKS, "DATE")
    as_of: date | int | str | None = _reading("predict watch", "DATE")
    date_order: Literal["dmy", "mdy"] = _reading(_MARKS)
    namesakes: Literal["unknown", "sequence"] = _reading(f"{_MARKS} groups")
    sheet: Sequence[str] = _reading(f"{_SCHOOL} {_CONTEXTS} induce", "NAME", ())
    encoding: str | None = _reading(f"{_SCHOOL} {_CONTEXTS} induce", "NAME")
    layout: Literal["rows", "columns", "headerless", "log"] = _reading("groups")
    crosses: Literal["ticks", "noes"] = _reading("groups")
    worrying: Mapping[str, str] = _reading("groups", "COL=high|low|neither")
    answers: Mapping[str, str] = _reading("groups", "COL=A<B<C")
    cut: Mapping[str, str] = _reading("groups", "COL=ANSWER")

    def __post_init__(self) -> None:
        for each in _READING:
            object.__setattr__(self, each.name, each.checked(getattr(self, each.name)))


def _own(name: str, type: Any, commands: str, metavar: str = "", default: Any = None) -> Setting:
    """A setting that the command acts on itself."""
    return Setting(name, type, commands, metavar, False if type is bool else default, keyword=False)


_READING = [Setting(f.name, f.type, default=f.default, **f.metadata) for f in fields(Options)]

# In the order of help and of the page's forms.
SETTINGS = [
    Setting("top", int | None, "predict watch", "N"),
    Setting("level", float | None, "predict", "RISK"),
    Setting("course", Any, "predict watch", "FILE"),
    Setting("roster", SameClass, "predict watch"),
    Setting("by", str | None, "review", "COL"),
    Setting("ended", date | str | None, "review", "DATE"),
    _own("add", bool, "review"),
    _own("status", Status, "note"),
    _own("text", str, "note", "TEXT"),
    _own("as_of", str, "list", "DATE"),
    _own("student", str, "forget", "ID"),
    _own("list", str, "forget", "DATE"),
    _own("everything", bool, "forget"),
    _own("split", Literal["section", "tutor"], "predict watch list"),
    Setting("blanks", Literal["missed", "unmarked"], "predict watch"),
    Setting("match", Mapping[str, str], "predict update review", "MODELCOL=SHEETCOL"),
    _own("match", Mapping[str, str], "rules", "EARLIER=LATER"),
    Setting("replace", int | None, "update", "N"),
    _own("remove", int, "terms", "N"),
    _own("undo", bool, "terms"),
    Setting("team_size", int | None, "groups", "N"),
    Setting("threshold", float, "groups", "N", 0.5),
    Setting("limit", int | None, "groups", "N"),
    _own("count", bool, "concepts"),
    _own("extents", bool, "concepts"),
    _own("min_support", int, "concepts implications", "N", 0),
    _own("min_confidence", float, "implications", "SHARE"),
    _own("nodes", int, "concepts", "N", 40),
    _own("style", Literal["colour", "plain"], "concepts", default="colour"),
    _own("basis", Literal["canonical", "proper"], "implications", default="canonical"),
    _own("check", Sequence[str], "implications", "IMPLICATION", ()),
    _own("background", str, "explore", "FILE"),
    _own("answers", str, "explore", "FILE"),
    _own("decision", str, "reducts induce", "COL"),
    _own("method", Literal["pruned", "lem2"], "induce", default="pruned"),
    _own("max_rules", int, "induce", "N"),
    _own("max_conditions", int, "induce", "N"),
    _own("min_support", float, "induce", "N"),
    _own("nominal", Sequence[str], "induce", "COL", ()),
    _own("keep", Literal["lattice", "indiscernibility"], "reducts"),
    _own("shortest", bool, "reducts"),
    _own("epsilon", float, "reducts", "SHARE"),
    _own("time_limit", float, "reducts", "SECONDS", 60),
    _own("limit", int, "reducts", "N", 1_000_000),
    _own("limit", int, "concepts implications", "N"),
    Setting("missing", Literal["value", "any"], "reducts induce"),
    Setting("scale", Scale, _CONTEXTS),
    Setting("threshold", float | None, _CONTEXTS, "N"),
    _own("cuts", Mapping[str, str], _CONTEXTS, "COL=LIST"),
    Setting("pairs", bool, _CONTEXTS, default=False),
    _own("header", Literal["yes", "no"], f"{_CONTEXTS} induce"),
    *_READING,
    Setting("method", METHODS, "rules", default=next(iter(METHODS))),
    Setting("method", Literal["direct", "classes"], "groups", default="direct"),
    _own("by", Sequence[str], "rules predict watch", "COL", ()),
    _own("warning", Mapping[str, str], "predict watch", "NAME=LIMIT"),
    _own("credits", str | None, "predict watch", "COL"),
    _own("pass_mark", float | str | None, "predict", "N|N%"),
    _own("scheduler", str, "rules update concepts", "ADDRESS"),
    _own("explain", bool, "rules update predict watch list groups"),
    _own("save", str, "rules", "FILE"),
    _own("handout", str, "groups", "FILE"),
    _own("out", str, f"{_SCHOOL} list concepts implications explore induce", "FILE"),
    _own("force", bool, f"{_SCHOOL} list concepts implications convert explore induce"),
    _own("json", bool, f"{_SCHOOL} list note terms concepts implications reducts induce"),
    _own("all", bool, f"{_SCHOOL} list concepts implications reducts induce"),
    _own("anonymize", bool, f"{_SCHOOL} list"),
    _own("port", int, "serve", "N"),
    _own("no_browser", bool, "serve"),
    _own("lang", Language, f"{_SCHOOL} {_CONTEXTS} list note forget terms serve examples induce"),
]


def settings_of(command: str) -> dict[str, Setting]:
    """The settings that a command takes, by name. "caseload" is `predict` or `watch` with `by`."""
    if command == "caseload":
        both = settings_of("predict") | settings_of("watch")
        own = {name: replace(both[name], keyword=True) for name in ("by", "warning", "credits")}
        return own | {k: it for k, it in both.items() if k not in (*own, *_OF_ONE_COURSE)}
    return {each.name: each for each in SETTINGS if command in each.commands.split()}


def answers(command: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """The library's keywords among `values` that differ from their defaults, less any files.

    They survive a round trip through JSON, and so can be kept for the next run.

    >>> answers("predict", {"level": None, "ignore": "Quiz 1", "outcome": "Final"})
    {'ignore': ('Quiz 1',)}
    """
    return {
        name: value
        for name, each in settings_of(command).items()
        if each.keyword and each.metavar != "FILE"
        if (value := each.checked(values.get(name))) != each.checked(None)
    }


def help_text(command: str, name: str, lang: Language = "en") -> str:
    """The entry `command_name` of help.toml, where the meaning differs, or else `option_name`."""
    entries = catalogue("help")
    return (entries.get(f"{command}_{name}") or entries[f"option_{name}"])[lang]


def takes(command: str) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Give a function the command's settings as keywords, in its signature and its docstring.

    The function gets those that were given, checked, and those that it names at their defaults.
    """
    settings = {name: each for name, each in settings_of(command).items() if each.keyword}

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        written = inspect.signature(function)
        own = {
            name: each
            for name, each in written.parameters.items()
            if name not in settings and each.kind is not each.VAR_KEYWORD
        }

        @wraps(function)
        def call(*arguments: Any, **given: Any) -> Result:
            for name in given.keys() - own.keys() - settings.keys():
                raise TypeError(
                    f"{function.__qualname__}() got an unexpected keyword argument {name!r}."
                    f" Its settings are: {', '.join(settings)}."
                )
            needed = settings.keys() & (given.keys() | written.parameters.keys())
            given |= {name: settings[name].checked(given.get(name)) for name in needed}
            return function(*arguments, **given)

        keywords, entries = [], ""
        for name, each in settings.items():
            kind = inspect.Parameter.KEYWORD_ONLY
            annotation = each.type | None if each.per_column else each.type
            annotation = Literal[each.choices] if each.choices else annotation
            keywords += [inspect.Parameter(name, kind, default=each.default, annotation=annotation)]
            entries += f"\n{name}\n    {help_text(command, name)}"
        vars(call)["__signature__"] = written.replace(parameters=[*own.values(), *keywords])
        # The settings end the list of parameters, which comes just before the result.
        text = inspect.getdoc(function) or ""
        call.__doc__ = text.replace("\n\nReturns\n", f"{entries}\n\nReturns\n", 1)
        return call

    return decorate
