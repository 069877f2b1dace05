from tests.model_server import model_server
from tests.providers.vendors import vendors

__all__ = ["model_server", "vendors"]
