import base64
import os
from contextlib import ExitStack, closing

import bson
import pytest

from decisionbox_providers.secrets import SecretStoreError, secret_store_from_environment

OLD, NEW = (base64.b64encode(os.urandom(32)).decode() for _ in range(2))


@pytest.fixture
def store(database, mongodb_uri, home):
    def opened(key="", previous=""):
        environ = {"SECRET_ENCRYPTION_KEY": key, "SECRET_PREVIOUS_ENCRYPTION_KEYS": previous}
        secrets = secret_store_from_environment(mongodb_uri, database.name, home / "key", environ)
        return stack.enter_context(closing(secrets))

    with ExitStack() as stack:
        yield opened


def test_without_a_key_it_makes_a_private_key_file(store, database, home):
    store().set("p", "key", "hunter2")
    assert (home / "key").stat().st_mode & 0o777 == 0o600
    assert b"hunter2" not in bson.encode(database.secrets.find_one())
    assert store(f"file://{home / 'key'}").get("p", "key") == "hunter2"


def test_a_wrong_key_is_an_error_and_overwrites_nothing(store):
    store(OLD).set("p", "key", "hunter2")
    with pytest.raises(SecretStoreError, match="another key"):
        store(NEW).get("p", "key")
    with pytest.raises(SecretStoreError, match="another key"):
        store(NEW).set("p", "key", "other")
    assert "another key" in store(NEW).list("p")[0].warning
    assert store(OLD).get("p", "key") == "hunter2"


def test_rotation_frees_the_old_key(store):
    store(OLD).set("p", "key", "hunter2")
    store(NEW, previous=OLD)
    assert store(NEW).get("p", "key") == "hunter2"


def test_a_value_copied_to_another_project_does_not_decrypt(store, database):
    store(OLD).set("theirs", "key", "hunter2")
    store(OLD).set("mine", "key", "x")
    theirs = database.secrets.find_one({"project_id": "theirs"}, {"_id": 0, "project_id": 0})
    database.secrets.update_one({"project_id": "mine"}, {"$set": theirs})
    with pytest.raises(SecretStoreError, match="changed outside"):
        store(OLD).get("mine", "key")


def test_a_damaged_secret_does_not_hold_up_rotation(store, database):
    for key in ("a", "b"):
        store(OLD).set("p", key, "hunter2")
    database.secrets.update_one({"key": "a"}, {"$set": {"ciphertext": b"damaged" * 4}})
    store(NEW, previous=OLD).set("p", "a", "again")
    assert [store(NEW).get("p", key) for key in ("a", "b")] == ["again", "hunter2"]


def test_a_malformed_key_says_how_to_make_one(store):
    with pytest.raises(SecretStoreError, match="openssl rand -base64 32"):
        store("too short")
