"""The request handlers. Each runs in its own thread, takes plain params, and returns pieces of JSON."""

import msgspec

from lsp_server.lsp.edits import encode_replace_result
from lsp_server.lsp.wire import Output
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.errors import InvalidParamsError
from lsp_server.protocol.hits import HitBatch, encode_result
from lsp_server.protocol.params import convert_params
from lsp_server.service.context import ClientContext
from lsp_server.service.params import parse_file_search_params, parse_search_params
from lsp_server.service.service import SearchService

# Each command, and whether it recreates the index.
COMMANDS = {"codesearch.update": False, "codesearch.recreate": True}


class _UpdateParams(msgspec.Struct):
    recreate: bool = False


class _StatusParams(msgspec.Struct):
    pass


class _CommandParams(msgspec.Struct):
    command: str


def search_text(
    service: SearchService, client: ClientContext, output: Output, values: object, token: CancellationToken
) -> list[bytes]:
    params = parse_search_params(values)
    batches: list[HitBatch] = []
    if params.partial_result_token is None:
        summary = service.search_text(client, params, token, batches.append)
        return encode_result(summary, batches, params.keywords is not None)
    progress_token = msgspec.json.encode(params.partial_result_token)

    def send_partial_result(batch: HitBatch) -> None:
        if not token.is_cancelled:
            head = (
                b'{"jsonrpc":"2.0","method":"$/progress","params":{"token":%b,"value":{"hits":['
                % progress_token
            )
            output.send([head, batch.hits_json, b"]}}}"])

    return encode_result(service.search_text(client, params, token, send_partial_result), [], False)


def replace_text(
    service: SearchService, client: ClientContext, values: object, token: CancellationToken
) -> list[bytes]:
    return encode_replace_result(
        service.compute_edits(client, parse_search_params(values), token, identifies_versions=False)
    )


def find_files(
    service: SearchService, client: ClientContext, values: object, token: CancellationToken
) -> list[bytes]:
    return [msgspec.json.encode(service.find_files(client, parse_file_search_params(values), token))]


def update_index(
    service: SearchService, client: ClientContext, values: object, token: CancellationToken
) -> list[bytes]:
    return [
        msgspec.json.encode(
            service.update_index(token, recreate=convert_params(values, _UpdateParams).recreate)
        )
    ]


def execute_command(
    service: SearchService, client: ClientContext, values: object, token: CancellationToken
) -> list[bytes]:
    command = convert_params(values, _CommandParams).command
    if command not in COMMANDS:
        raise InvalidParamsError(f"`command` must be one of {', '.join(COMMANDS)}")
    return update_index(service, client, {"recreate": COMMANDS[command]}, token)


def get_status(
    service: SearchService, client: ClientContext, values: object, token: CancellationToken
) -> list[bytes]:
    convert_params(values, _StatusParams)
    return [msgspec.json.encode(service.get_status(token))]
