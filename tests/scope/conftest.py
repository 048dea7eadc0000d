from tests.workspace.fixtures import start_service

__all__ = ["start_service"]
