import pytest

from tests.mcp.client import McpClient
from tests.trees import write_files


@pytest.fixture
def start_mcp(root):
    """Writes files under `root` and starts a server there, which ends with the test."""
    clients = []

    def start_client(files, *flags):
        clients.append(McpClient(write_files(root, files), *flags))
        return clients[-1]

    yield start_client
    for client in clients:
        client.close()
