"""The one way from the settings of `predict`, `watch` or a caseload to a list, kept or not."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from reducta.school.findings import Forecast
from reducta.school.shortlist import require_sound_limits

Found = TypeVar("Found", bound=Forecast)


def make_list(command: str, settings: Mapping[str, Any], run: Callable[..., Found]) -> Found:
    """`run` makes the list from the settings, less those about keeping it."""
    given = dict(settings)
    course, roster = given.pop("course", None), given.pop("roster", None)
    require_sound_limits(given.get("level"), given.get("top"))
    if course is None:
        return run(**given)
    from reducta.school.following.weekly import kept_list  # Pydantic is slow to import

    return cast(Found, kept_list(command, course, roster, given, run))
