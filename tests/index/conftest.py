import pytest

from lsp_server.index.store import Store
from lsp_server.protocol.settings import Settings


@pytest.fixture
def store(root):
    store = Store(str(root), Settings())
    yield store
    store.close()
