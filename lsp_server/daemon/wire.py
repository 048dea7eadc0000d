"""The messages between a command and its background server.

The client sends one request: a marshalled dict. Each reply is one type byte, then a payload:

    run:           DECLINED, or ACCEPTED, any number of STDOUT and STDERR, and then EXIT or WRITE
    status, stop:  DECLINED or STATUS

Every version must keep the request's `operation` and `installation` keys and the DECLINED byte, so that an
upgraded client can replace an older server. The thin client imports this module, so it imports only what the
interpreter has already loaded.
"""

import marshal
import os
import stat
import sys

import lsp_server

# The client runs the command in its own process instead.
DECLINED = b"d"
ACCEPTED = b"a"
STDOUT = b"o"
STDERR = b"e"
# The payload is the exit status, as one byte.
EXIT = b"x"
# The payload is the pickled plan of `replace --write`, which the client applies.
WRITE = b"w"
# The payload is a `ServerStatus` in JSON.
STATUS = b"s"

# A server that has not replied within this time counts as unreachable.
REPLY_TIMEOUT_SECONDS = 10.0

# Prefixes of the variables that locate git's configuration, a repository, or the cached indexes.
_RESULT_VARIABLES = (
    "HOME",
    "USERPROFILE",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
)


def encode_request(operation: str, **fields: object) -> bytes:
    return marshal.dumps({"operation": operation, "installation": identify_installation(), **fields})


def identify_installation() -> tuple[str, str, int, int]:
    """Changes with every upgrade, and with a reinstallation that keeps the version number."""
    path = lsp_server.__file__
    status = os.stat(path)
    return lsp_server.__version__, os.path.realpath(path), status.st_ino, status.st_mtime_ns


def capture_environment() -> dict[str, str]:
    """The process state that can change a result. A server serves only clients whose state equals its own."""
    variables = {name: os.environ[name] for name in os.environ if name.startswith(_RESULT_VARIABLES)}
    return variables | {"file system encoding": sys.getfilesystemencoding()}


def identify_directory(path: str) -> tuple[int, int] | None:
    """The device and inode, which differ for a recreated directory and in another mount namespace."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def capture_terminal_state() -> dict[str, bool]:
    """The fields of a `TerminalState` for this process."""
    try:
        stdin_is_pipe = stat.S_ISFIFO(os.fstat(0).st_mode)
    except OSError:
        stdin_is_pipe = False
    return {
        "stdin_is_pipe": stdin_is_pipe,
        "stdout_is_terminal": os.isatty(1),
        "stderr_is_terminal": os.isatty(2),
        "allows_color": not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb",
    }
