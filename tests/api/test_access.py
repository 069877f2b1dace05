from tests.api.answers import data, error


def test_without_authentication_everyone_is_an_anonymous_admin(api):
    assert data(api.get("/me")) == {
        "sub": "anonymous",
        "email": "",
        "org_id": "",
        "roles": ["admin"],
    }


def test_a_key_gives_its_role(api, signed_in):
    assert data(signed_in("viewer").get("/me"))["roles"] == ["viewer"]
    assert "Bearer" in error(api.get("/me"), 401)
