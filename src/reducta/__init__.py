"""Plain rules from gradebooks and groups from observed traits, by rough sets and FCA."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reducta.cluster import on_cluster
    from reducta.errors import LimitError, ReductaError
    from reducta.fca.context import Context
    from reducta.files.contexts import read_context, write_context
    from reducta.files.tables import read_table
    from reducta.rough.rules.rule import Condition, Rule
    from reducta.rough.rules.ruleset import RuleSet
    from reducta.rough.table import DecisionTable
    from reducta.school.counselling.groups import group
    from reducta.school.courses import Models, learn_by
    from reducta.school.model import Model, learn, load

__version__ = "0.1.0"

__all__ = [
    "Condition",
    "Context",
    "DecisionTable",
    "LimitError",
    "Model",
    "Models",
    "ReductaError",
    "Rule",
    "RuleSet",
    "group",
    "learn",
    "learn_by",
    "load",
    "on_cluster",
    "read_context",
    "read_table",
    "write_context",
]

# Names load on first use, so that `reducta --help` pays for neither Numba nor Polars.
_HOMES = {
    "Condition": "rough.rules.rule",
    "Context": "fca.context",
    "DecisionTable": "rough.table",
    "LimitError": "errors",
    "Model": "school.model",
    "Models": "school.courses",
    "ReductaError": "errors",
    "Rule": "rough.rules.rule",
    "RuleSet": "rough.rules.ruleset",
    "group": "school.counselling.groups",
    "learn": "school.model",
    "learn_by": "school.courses",
    "load": "school.model",
    "on_cluster": "cluster",
    "read_context": "files.contexts",
    "read_table": "files.tables",
    "write_context": "files.contexts",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'reducta' has no attribute {name!r}")
    return getattr(import_module(f"reducta.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
