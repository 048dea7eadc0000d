"""Declares an option on a struct field, and reads the declarations back for the front ends."""

import functools
import types
import typing
from typing import Any, NamedTuple

import msgspec


class Option(NamedTuple):
    # The struct's attribute, and its name in JSON.
    name: str
    wire_name: str
    # With its constraints, and without `None`.
    annotation: Any
    default: Any
    description: str
    # Empty where the command line has no flag that maps to the field one to one.
    flags: tuple[str, ...]


def define_option(description: str, *flags: str, **constraints: Any) -> msgspec.Meta:
    return msgspec.Meta(description=description, extra={"flags": flags}, **constraints)


@functools.cache
def list_options(struct: type[msgspec.Struct]) -> dict[str, Option]:
    """The fields of `struct` that were declared with `define_option`, by attribute name."""
    options = {}
    for field in msgspec.structs.fields(struct):
        annotation = field.type
        if isinstance(annotation, types.UnionType):
            annotation = typing.get_args(annotation)[0]
        for meta in getattr(annotation, "__metadata__", ()):
            options[field.name] = Option(
                field.name,
                field.encode_name,
                annotation,
                field.default,
                meta.description,
                meta.extra["flags"],
            )
    return options
