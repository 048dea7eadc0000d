"""Opens a service in the test's own process."""

import contextlib

from lsp_server.protocol.uris import WorkspaceFolder
from lsp_server.service.service import SearchService


class SilentReporter:
    def warn(self, message):
        pass

    def report_progress(self, title, share):
        pass


@contextlib.contextmanager
def create_service(settings, *roots):
    with contextlib.closing(SearchService(settings, SilentReporter(), live=False)) as service:
        service.workspace.set_folders([WorkspaceFolder.from_path(str(root)) for root in roots])
        yield service
