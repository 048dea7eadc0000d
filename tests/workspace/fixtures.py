import pytest

from tests.workspace.driver import ServiceDriver


@pytest.fixture
def start_service(own_home):
    """Starts services in this process, and closes them with the test."""
    drivers = []

    def start(*roots, **settings):
        drivers.append(ServiceDriver(*roots, **settings))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.service.close()
