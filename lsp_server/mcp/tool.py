"""What defines a tool. Its schema and its validation both derive from the declarations of its options."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.errors import InvalidParamsError
from lsp_server.protocol.options import Option, list_options
from lsp_server.protocol.params import SearchParams, convert_params
from lsp_server.protocol.uris import convert_path_to_uri, make_relative
from lsp_server.service.context import ClientContext
from lsp_server.service.secrets import is_secret_path
from lsp_server.service.service import SearchService

# The validated arguments that a call gave, by wire name.
type Arguments = dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    service: SearchService
    client: ClientContext
    token: CancellationToken

    def resolve_path(self, path: str) -> str:
        """Return the URI of `path`, which is relative to the root. Raises InvalidParamsError."""
        root = self.service.workspace.roots[0].folder.path
        named_path = os.path.normpath(os.path.join(root, path))
        real_path = "" if "\0" in path else os.path.realpath(named_path)
        if make_relative(real_path, root) is None:
            raise InvalidParamsError(f"the path {path[:200]!r} lies outside the root")
        if not os.path.exists(real_path):
            raise InvalidParamsError(f"the path {path[:200]!r} does not exist")
        uri = convert_path_to_uri(real_path)
        # A note of the search would name the target of the link, even a hidden one.
        if named_path != real_path and (
            is_secret_path(named_path)
            or not self.service.list_files(self.client, SearchParams(paths=(uri,)), self.token)
        ):
            raise InvalidParamsError(f"the link {path[:200]!r} is withheld, or leads to no searchable file")
        return uri


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    options: Sequence[Option]
    required: Sequence[str]
    handler: Callable[[ToolCall, Arguments], str]
    is_available: Callable[[SearchService], bool] = lambda _service: True
    is_read_only: bool = True

    def build_schema(self) -> dict[str, Any]:
        """The schema has no `$defs`, since some clients keep only `properties` and `required`."""
        properties = {}
        for option in self.options:
            schema = msgspec.json.schema(option.annotation) | {"description": option.description}
            # These cost tokens in every conversation, and validation reports them to the rare call over one.
            properties[option.wire_name] = {
                key: value for key, value in schema.items() if key not in ("maxLength", "maximum")
            } | ({"type": "string"} if "enum" in schema else {})
        return {"type": "object", "properties": properties, "required": list(self.required)}

    def run(self, call: ToolCall, values: object) -> str:
        """Raises InvalidParamsError, RequestFailedError or CancelledError."""
        arguments = msgspec.structs.asdict(convert_params(values, self._arguments_type))
        given = {name: value for name, value in arguments.items() if value is not None}
        return self.handler(call, given)

    @cached_property
    def _arguments_type(self) -> type[msgspec.Struct]:
        fields = [
            (
                option.wire_name,
                option.annotation,
                msgspec.NODEFAULT if option.wire_name in self.required else None,
            )
            for option in self.options
        ]
        return msgspec.defstruct(self.name, fields, kw_only=True, forbid_unknown_fields=True)


def select_options(struct: type[msgspec.Struct], names: str, **descriptions: str) -> list[Option]:
    """Return the options of `struct` with the space-separated `names`. `descriptions` override theirs."""
    options = [list_options(struct)[name] for name in names.split()]
    return [
        option._replace(description=descriptions.get(option.name, option.description)) for option in options
    ]
