"""The handshake of the Windows transport, over the connections of this platform."""

from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Listener

import pytest

from lsp_server.daemon.named_pipe import authenticate_client, connect_to_pipe, publish_pipe


def greet_client(listener, key):
    with listener.accept() as connection:
        authenticate_client(connection, key)
        connection.send_bytes(b"accepted")


def test_a_client_that_reads_the_endpoint_file_connects(tmp_path):
    endpoint = str(tmp_path / "endpoint")
    with Listener() as listener, ThreadPoolExecutor() as executor:
        executor.submit(greet_client, listener, publish_pipe(endpoint, listener.address))
        with connect_to_pipe(endpoint) as connection:
            assert connection.recv_bytes() == b"accepted"


def test_both_ends_refuse_another_key(tmp_path):
    endpoint = str(tmp_path / "endpoint")
    with Listener() as listener, ThreadPoolExecutor() as executor:
        publish_pipe(endpoint, listener.address)
        server = executor.submit(greet_client, listener, b"another key")
        with pytest.raises(ConnectionRefusedError):
            connect_to_pipe(endpoint)
        assert isinstance(server.exception(), ConnectionRefusedError)
