import base64
import os
import sys

import pytest

from tests.deploy.tools import DEPLOY, run
from tests.servers import PASSWORD, postgres


@pytest.fixture
def secrets():
    return {
        "SECRET_ENCRYPTION_KEY": base64.b64encode(os.urandom(32)).decode(),
        "POSTGRES_PASSWORD": PASSWORD,
        "MONGODB_PASSWORD": "mongo123",
        "QDRANT_API_KEY": "qdrant123",
    }


@pytest.fixture
def dagster_database():
    return postgres().new_database().address


@pytest.fixture(scope="session")
def model_fetched():
    """As the image's build does. The containers then load it with the hub turned off."""
    run(sys.executable, DEPLOY / "fetch_model.py")
