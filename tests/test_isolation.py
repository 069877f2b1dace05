import socket

import pytest
from pytest_socket import SocketConnectBlockedError

from decisionbox_dagster.settings import Settings


@pytest.mark.filterwarnings("ignore:A test tried to use socket")
def test_a_host_that_is_not_on_the_list_is_refused():
    # Our own server under a spelling that is not listed, so nothing else is ever reached.
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket() as client,
        pytest.raises(SocketConnectBlockedError),
    ):
        client.connect(("127.1", server.getsockname()[1]))


def test_loopback_is_reached():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as client:
        client.connect(server.getsockname())
        assert client.getpeername() == server.getsockname()


def test_each_test_has_an_empty_home_and_database(home, database):
    assert Settings().decisionbox_home == home
    assert Settings().mongodb_db == database.name
    assert list(home.iterdir()) == []
    assert database.list_collection_names() == []
