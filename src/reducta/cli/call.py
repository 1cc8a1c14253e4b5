"""One run of a command: its settings, the files that it touches, and the questions that it asks."""

import sys
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

from reducta.cli.outputs import Outputs
from reducta.cli.screen import Screen
from reducta.errors import Question, ReductaError
from reducta.messages import Message, SettingName
from reducta.settings import Setting, settings_of
from reducta.views.typed import comma_separated, texts_of, value_of
from reducta.views.vetting import Vetting, hides


class Call:
    """Each setting of the command is an attribute. `given` has those that the user chose."""

    def __init__(self, command: str, screen: Screen, parsed: dict[str, Any]) -> None:
        self.screen, self.settings = screen, settings_of(command)
        self.arguments = {
            k: it for k, it in parsed.items() if it is not None and k not in self.settings
        }
        self.given = {
            name: _value(setting, parsed[name])
            for name, setting in self.settings.items()
            if parsed[name] not in (None, False, (), [])
        }
        values = [it for name, it in (self.arguments | self.keywords).items() if name != "out"]
        flat = chain.from_iterable(it if isinstance(it, list | tuple) else [it] for it in values)
        inputs = [path for path in flat if isinstance(path, Path)]
        self.outputs = Outputs(screen, inputs, "force" in self.given)
        if "anonymize" in self.given:
            written = [str(self.given[it]) for it in ("out", "handout", "save") if it in self.given]
            choices = [str(choice) for it in self.settings.values() for choice in it.choices]
            screen.vet = Vetting({*written, *choices})

    def __getattr__(self, name: str) -> Any:
        return self.given.get(name, self.settings[name].default)

    @property
    def keywords(self) -> dict[str, Any]:
        """The given settings that are the library's."""
        return {name: value for name, value in self.given.items() if self.settings[name].keyword}

    def asking(self, run: Callable[[], object]) -> object:
        """Run, and in an interactive terminal, run again with the answers to any questions.

        With `--anonymize` nothing is asked, as a choice or a proposal may be a student's name.
        """
        typed = dict(self.given)
        while True:
            try:
                return run()
            except ReductaError as error:
                if "anonymize" in self.given:
                    lines = self.screen.vet(error.message).lines
                    lines = lines + [Message("export.hidden")] * hides(lines)
                    raise ReductaError(Message("common.lines", lines=lines)) from None
                if not error.questions or not all(self._can_ask(q, typed) for q in error.questions):
                    raise
                for question in error.questions:
                    self._ask(question, typed)

    def _can_ask(self, question: Question, typed: dict[str, Any]) -> bool:
        setting = self.settings.get(question.setting)
        if not (setting and setting.keyword and _interactive()):
            return False
        # An answer only adds to a list, so it cannot mend a mistake in one that was typed.
        mistyped = setting.name in typed and (setting.repeats or setting.per_column)
        return question.proposal is not None or not mistyped

    def _ask(self, question: Question, typed: dict[str, Any]) -> None:
        setting, value = self.settings[question.setting], question.proposal
        name = SettingName(setting.name)
        self.screen.note(question.message)
        if setting.name == "ignore" and value:
            self._use_or_ignore(tuple(value))
            return
        if question.choices:
            self.screen.note(Message("cli.choices", choices=question.choices))
        if value is None:
            prompt = Message("cli.prompt", setting=name, example=setting.metavar)
        else:
            prompt = Message("cli.prompt_proposal", setting=name, proposal=texts_of(setting, value))
        if answer := self.screen.ask(prompt):
            several = (setting.repeats or setting.per_column) and answer not in question.choices
            value = _value(setting, comma_separated(answer) if several else answer)
        if answer is None or value is None:
            raise SystemExit(2)
        value = setting.checked(value)
        if setting.per_column:
            value = self.given.get(name, {}) | value
        elif setting.repeats:  # a question with choices may be about a wrong answer to the last
            value = (typed if question.choices else self.given).get(name, ()) + value
        self.given[setting.name] = value

    def _use_or_ignore(self, columns: tuple[str, ...]) -> None:
        """Keeping a column is said by another setting than leaving it out."""
        from reducta.files.ticks import tick

        wanted = None
        while wanted is None:
            if (answer := self.screen.ask(Message("cli.prompt_use", columns=columns))) is None:
                raise SystemExit(2)
            wanted = tick(answer, beside_checks=True)
        name = "use" if wanted else "ignore"
        self.given[name] = self.given.get(name, ()) + columns


def _interactive() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def _value(setting: Setting, parsed: Any) -> Any:
    if setting.scalar is bool:
        return parsed
    texts = [parsed] if isinstance(parsed, str) else parsed
    if "," in setting.metavar and len(texts) == 1:  # a name with a comma needs an option for each
        texts = comma_separated(texts[0])
    value = value_of(setting, texts)
    if setting.metavar != "FILE":
        return value
    return tuple(map(Path, value)) if setting.repeats else Path(value)
