"""backtrader params as a checked group of settings."""

from collections.abc import Mapping
from typing import Any, TypeVar

from ..settings.base import Group

AnyGroup = TypeVar("AnyGroup", bound=Group)


def settings_of(params: Any, group: type[AnyGroup], leftover: Mapping[str, Any]) -> AnyGroup:
    """Check a class's params.

    backtrader moves the keywords that it knows to `params` before it calls `__init__`, so those
    that are `leftover` are misspelt, and refused.
    """
    given = {name: getattr(params, name) for name in group.model_fields}
    return group.checked(given | {**leftover})
