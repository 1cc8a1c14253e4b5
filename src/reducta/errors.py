"""What reducta raises for input that it cannot use."""

from collections.abc import Sequence

from reducta.messages import Message


class ReductaError(ValueError):
    """Bad input. The message names the place and the mend.

    Where one setting settles the matter, `setting` is its keyword, such as "outcome", and
    `choices` are its candidates, so that a form can ask beside the right field.
    """

    def __init__(
        self, message: Message, setting: str | None = None, choices: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.message = message
        self.setting = setting
        self.choices = tuple(choices)


class LimitError(ReductaError):
    """The input, or the answer, is past a stated limit."""


def require_choice(setting: str, value: object, choices: Sequence[str]) -> None:
    """Refuse a value that is none of the choices."""
    if value not in choices:
        message = Message("common.unknown_choice", setting=setting, value=value, choices=choices)
        raise ReductaError(message, setting, choices)
