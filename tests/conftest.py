import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.client import Client

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

# Only the tests of the background server start one.
os.environ["CODESEARCH_NO_DAEMON"] = "1"

# A shell starts a background job with SIGINT ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

BACKENDS = ("index", "rg", "grep", "native")


@pytest.fixture(scope="session")
def own_home(tmp_path_factory):
    """Keeps the user's git settings and cache directory out of the tests."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(home))
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("XDG_CONFIG_HOME", str(home / "config"))
        yield home


@pytest.fixture
def root(tmp_path, own_home):
    (tmp_path / "project").mkdir()
    return (tmp_path / "project").resolve()


@pytest.fixture
def serve(own_home):
    """Starts servers, and ends them with the test."""
    clients = []

    def start(*roots, **options):
        clients.append(Client(*roots, **options))
        return clients[-1]

    yield start
    for client in clients:
        client.kill()


@pytest.fixture(scope="session", params=BACKENDS)
def backend(request, tmp_path_factory, own_home):
    """A server that can only answer with one backend. Tests give it their folders in turn."""
    programs = tmp_path_factory.mktemp("programs")
    for name in {"git", request.param} - {"index", "native"}:
        found = shutil.which(name)
        assert found, f"the tests need {name}"
        (programs / name).symlink_to(found)
    client = Client(settings={"index": request.param == "index"}, env={"PATH": str(programs)})
    client.name = request.param
    yield client
    client.kill()


@pytest.fixture
def using(backend):
    """Makes a directory the workspace of the backend's server."""
    added = []

    def use(directory):
        backend.change_folders(added=[directory])
        added.append(directory)
        backend.update()
        return backend

    yield use
    backend.change_folders(removed=added)
