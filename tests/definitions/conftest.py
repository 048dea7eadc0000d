import pytest

from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.uris import WorkspaceFolder
from lsp_server.service.context import ClientContext
from tests.in_process import create_service
from tests.trees import write_files


@pytest.fixture(params=[True, False], ids=["stored", "on demand"])
def open_service(request, root):
    """A function that writes files to the root, and returns a service and a client for it."""
    settings = Settings(index=request.param)

    def open_with(files):
        service.workspace.set_folders([WorkspaceFolder.from_path(str(write_files(root, files)))])
        if request.param:
            service.update_index(CancellationToken())
            service.workspace.store_changes("symbols")
            (indexed_root,) = service.workspace.roots
            assert indexed_root.indexer.store.load().tables["symbols"].segments
        return service, ClientContext(settings)

    with create_service(settings) as service:
        yield open_with
