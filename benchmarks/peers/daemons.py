"""Runs a peer's server on the loopback interface and keeps one TCP connection to it."""

import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.processes import wait_until, wait_until_idle

LOOPBACK = "127.0.0.1"


class Connection:
    def __init__(self, tcp_socket: socket.socket) -> None:
        tcp_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = tcp_socket
        self.reader = tcp_socket.makefile("rb")

    def send(self, request: bytes) -> None:
        self._socket.sendall(request)
        # A delayed ACK would add 40 ms for a server that writes its response in two segments.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)


@contextmanager
def run_daemon(command: Sequence[str | Path]) -> Iterator[tuple[int, Connection]]:
    """Start `command`, and yield its pid and a connection once it listens and is idle."""
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    with psutil.Popen(command, **streams) as process:

        def find_ports() -> list[int]:
            if process.poll() is not None:
                raise subprocess.CalledProcessError(process.returncode, command)
            sockets = process.net_connections("tcp")
            return [entry.laddr.port for entry in sockets if entry.status == psutil.CONN_LISTEN]

        try:
            wait_until(find_ports, f"{command[0]} to listen", interval_seconds=0.05, timeout_seconds=120)
            wait_until_idle(process.pid)
            with socket.create_connection((LOOPBACK, find_ports()[0])) as tcp_socket:
                yield process.pid, Connection(tcp_socket)
        finally:
            if process.poll() is None:
                process.kill()
