"""The API in this process, on a real mongod."""

import pytest
from fastapi.testclient import TestClient

from decisionbox_dagster.api.app import create_app
from tests.api.found import save_discovery
from tests.shop import shop_project

BASE_URL = "http://localhost/api/v1"


@pytest.fixture
def api(services):
    """A client whose paths leave out /api/v1. Authentication is off, so it is an admin."""
    with TestClient(create_app(services), base_url=BASE_URL) as client:
        yield client


@pytest.fixture
def signed_in(services, api):
    """Turns authentication on. `signed_in("viewer")` is a client with a new key of that role."""
    services.settings.auth_enabled = True

    def client(role):
        _, token = services.store.api_keys.create(role, role)
        return TestClient(api.app, base_url=BASE_URL, headers={"Authorization": f"Bearer {token}"})

    return client


@pytest.fixture
def data_dir(services, tmp_path):
    """A folder in DECISIONBOX_DATA_DIRS."""
    folder = tmp_path / "data"
    services.settings.decisionbox_data_dirs = str(folder)
    return folder


@pytest.fixture
def shop(store, data_dir):
    """A stored project on the generated shop."""
    return shop_project(store, data_dir / "shop")


@pytest.fixture
def discovery(store, shop):
    return save_discovery(store, shop)
