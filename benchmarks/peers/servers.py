"""The peers that serve searches from a stored index: the previous release, and those on the PATH."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType

from benchmarks.lsp_client import LspClient
from benchmarks.metrics import BASELINE
from benchmarks.peers import baseline, tgrep, zoekt
from benchmarks.searches import SearchFunction

type PeerServer = LspClient | zoekt.Zoekt | tgrep.Tgrep


def find_installed() -> dict[str, ModuleType]:
    optional_peers = {"Zoekt": zoekt, "tgrep": tgrep}
    installed = {name: module for name, module in optional_peers.items() if module.is_installed()}
    return installed | {BASELINE: baseline}


def prepare_indexes(root: Path) -> None:
    for module in find_installed().values():
        module.prepare_index(root)


@contextmanager
def start_servers(root: Path) -> Iterator[dict[str, PeerServer]]:
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(module.start_server(root)) for name, module in find_installed().items()
        }


def get_all_hits_functions(servers: dict[str, PeerServer]) -> dict[str, SearchFunction]:
    return {name: server.search_all_hits for name, server in servers.items()}


def get_first_page_functions(servers: dict[str, PeerServer]) -> dict[str, SearchFunction]:
    return {name: server.search_first_page for name, server in servers.items() if name != "tgrep"}
