"""Findings turned into documents: the answer first, the evidence next, the theory last."""

from reducta.views.stories.forecast import forecast_story
from reducta.views.stories.groups import groups_story
from reducta.views.stories.rules import rules_story

__all__ = ["forecast_story", "groups_story", "rules_story"]
