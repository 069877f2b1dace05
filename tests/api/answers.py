"""Opening the envelope."""


def data(response, status=200):
    assert response.status_code == status, response.text
    return response.json()["data"]


def error(response, status):
    assert response.status_code == status, response.text
    return response.json()["error"]
