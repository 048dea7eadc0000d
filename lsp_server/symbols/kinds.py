"""Symbol kinds."""

from enum import IntEnum


class Kind(IntEnum):
    """Numbered as LSP's `SymbolKind`, which has no macros, aliases or headings, so those share a number."""

    MODULE = 2
    NAMESPACE = 3
    CLASS = 5
    TYPE = 5
    METHOD = 6
    PROPERTY = 7
    CONSTRUCTOR = 9
    ENUM = 10
    INTERFACE = 11
    FUNCTION = 12
    VARIABLE = 13
    CONSTANT = 14
    MACRO = 14
    HEADING = 15
    OBJECT = 19
    ENUMERATOR = 22
    STRUCT = 23
    EVENT = 24
    OPERATOR = 25
    EXTENSION = -1
    """No definition, but a scope that adds members to the type it names: a Rust `impl`."""
    LOCAL = -2
    """No definition and no name, but a scope whose variables are locals: a closure."""
    EMBEDDED = -3
    """No definition, but brackets around code that the grammar left unparsed: a Rust macro's argument."""


# These are more often the target of a search than a value or a constructor of the same name.
MAJOR_KINDS = frozenset(
    {Kind.CLASS, Kind.STRUCT, Kind.ENUM, Kind.INTERFACE, Kind.OBJECT, Kind.FUNCTION, Kind.METHOD}
)
