"""Validates the settings that a front end passes as plain values."""

from collections.abc import Mapping

import msgspec

from lsp_server.protocol.settings import Settings
lazy from lsp_server.files.globs import expand_globs
lazy from lsp_server.files.text import find_codec

# The name of our section in an editor's configuration.
SECTION = "codesearch"


def extract_settings_section(values: object) -> dict[str, object]:
    """Settings may come bare, or under the section's name."""
    if not isinstance(values, dict):
        return {}
    return extract_settings_section(values[SECTION]) if SECTION in values else values


def parse_settings(values: Mapping[str, object]) -> tuple[Settings, list[str]]:
    """The settings that `values` give, and a message for each invalid value, which gets its default."""
    valid_values = {}
    errors = []
    for field in msgspec.structs.fields(Settings):
        if (given := values.get(field.encode_name)) is None:
            continue
        try:
            value = msgspec.convert(given, field.type)
            if field.name == "encoding":
                value = find_codec(value).name
            elif field.name in ("exclude", "ignore_globs"):
                expand_globs(value)
            valid_values[field.name] = value
        except (ValueError, LookupError) as error:
            errors.append(f"Bad value for the setting {field.encode_name}: {error}")
    return Settings(**valid_values), errors
