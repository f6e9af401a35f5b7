"""backtrader params from a group of settings, and back."""

from collections.abc import Mapping
from typing import Any, TypeVar

from ..settings.base import Group

AnyGroup = TypeVar("AnyGroup", bound=Group)


def settings_of(params: Any, group: type[AnyGroup], unknown: Mapping[str, Any]) -> AnyGroup:
    """Check a class's params. `unknown` holds the keywords that backtrader did not recognise."""
    return group.checked({name: getattr(params, name) for name in group.model_fields} | {**unknown})
