from tests.cli.conftest import daemon

__all__ = ["daemon"]
