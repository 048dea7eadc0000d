"""The lifetime of a root's background server, and its state as `codesearch status` reports it."""

import msgspec

# A server exits after this long without a command.
IDLE_TIMEOUT_SECONDS = 15 * 60


class ServerStatus(msgspec.Struct, rename="camel"):
    pid: int
    version: str
    # Seconds since the epoch.
    started: float
    served_commands: int
    active_commands: int
    builds_symbols: bool
