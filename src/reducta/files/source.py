"""What a user may hand over as input."""

from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Protocol


@dataclass(frozen=True)
class Upload:
    """A file that exists only in memory."""

    name: str
    data: bytes = field(repr=False)


class Frame(Protocol):
    """A pandas, Polars or Arrow table."""

    @property
    def columns(self) -> Any: ...


File = str | PathLike[str] | Upload
Source = File | Frame
