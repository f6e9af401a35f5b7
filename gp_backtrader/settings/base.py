"""What all groups of settings share: they are frozen, and refuse bad values in one line."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

from ..errors import InputError
from .suggest import unknown


class Group(BaseModel):
    """A group of settings. Build one with `checked`.

    A field's `examples` are the values that the property tests draw for it, beside its default.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        """The defaults overlaid with `given`, or an InputError that names the cause and remedy."""
        try:
            return cls.model_validate(given)
        except ValidationError as invalid:
            problem = invalid.errors()[0]
        if isinstance(refusal := problem.get("ctx", {}).get("error"), InputError):
            raise refusal
        name = str(problem["loc"][0])
        if name not in cls.model_fields:
            raise unknown("setting", name, cls.model_fields)
        field = cls.model_fields[name]
        if choices(field):
            raise unknown(name, given[name], choices(field))
        raise InputError(f"{name} must be {allowed(field)}, not {given[name]!r:.60}")

    @classmethod
    def checked_value(cls, name: str, value: Any) -> Any:
        """One setting's value, as `checked` would leave it."""
        return getattr(cls.checked({name: value}), name)

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `values` that belong to this group."""
        own = cls.defaults()
        return {name: value for name, value in values.items() if name in own}

    @classmethod
    def split_from(cls, values: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """This group, checked, and the rest of `values`."""
        own = cls.among(values)
        return cls.checked(own), {name: value for name, value in values.items() if name not in own}

    @classmethod
    @cache
    def defaults(cls) -> dict[str, Any]:
        return {name: field.default for name, field in cls.model_fields.items()}


def choices(field: FieldInfo) -> tuple[str, ...]:
    """The words that a setting may be; none for a number."""
    return get_args(field.annotation) if get_origin(field.annotation) is Literal else ()


def allowed(field: FieldInfo) -> str:
    """A setting's range, in words."""
    kinds = get_args(field.annotation) or (field.annotation,)
    if choices(field):
        return ", ".join(choices(field))
    if any(get_origin(kind) is dict for kind in kinds):
        return "a number, or a Series of them by date"
    if bool in kinds:
        return "true or false"
    if int not in kinds and float not in kinds:
        return "text"
    words = {"gt": "above", "ge": "at least", "le": "at most"}
    bounds = [
        f"{word} {getattr(bound, key):,}"
        for key, word in words.items()
        for bound in field.metadata
        if hasattr(bound, key)
    ]
    number = "a whole number" if int in kinds else "a number"
    return f"{number}, {' and '.join(bounds)}" if bounds else number
