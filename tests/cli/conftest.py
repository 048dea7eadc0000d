import contextlib

import pytest

from tests.cli.runner import DaemonSandbox


@pytest.fixture
def daemon(own_home):
    with contextlib.closing(DaemonSandbox()) as sandbox:
        yield sandbox
