"""Stand-ins for the REST APIs of Google's Secret Manager and Azure's Key Vault.

Both list one secret a page.
"""

import re
import time

from tests.stand_ins.web import reply


def failure(status, code):
    return reply({"error": {"code": code, "message": f"The stand-in answers {status}."}}, status)


class SecretManager:
    def __init__(self):
        self.secrets, self.versions, self.denied = {}, {}, False

    def __call__(self, request):
        if self.denied:
            return failure(403, 403)
        path, _, verb = request.path.removeprefix("/v1/").partition(":")
        name = "/".join(path.split("/")[:4])
        if path.endswith("/secrets"):
            return self.create(path, request) if request.method == "POST" else self.page(request)
        if name not in self.secrets or ("/versions/" in path and name not in self.versions):
            return failure(404, 404)
        if request.method == "DELETE":
            del self.secrets[name], self.versions[name]
            return reply({})
        if verb == "addVersion":
            self.versions[name] = request.json["payload"]
        if verb == "access":
            return reply({"name": f"{name}/versions/1", "payload": self.versions[name]})
        created = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        return reply({"name": f"{name}/versions/1", "createTime": created})

    def create(self, path, request):
        name = f"{path}/{request.args['secretId']}"
        if not re.fullmatch(r"[\w-]{1,255}", request.args["secretId"], re.ASCII):
            return failure(400, 400)
        if name in self.secrets:
            return failure(409, 409)
        self.secrets[name] = request.json | {"name": name}
        return reply(self.secrets[name])

    def page(self, request):
        start, part = int(request.args.get("pageToken", 0)), request.args["filter"].split(":")[1]
        found = [secret for name, secret in self.secrets.items() if part in name]
        more = {"nextPageToken": str(start + 1)} if start + 1 < len(found) else {}
        return reply({"secrets": found[start : start + 1], **more})


class KeyVault:
    """With soft delete, and names that ignore letter case."""

    def __init__(self):
        self.secrets, self.deleted, self.denied = {}, {}, False

    def __call__(self, request):
        if "Authorization" not in request.headers:
            challenge = f'Bearer authorization="{request.host_url}tenant", resource="https://vault"'
            return reply({}, 401, **{"WWW-Authenticate": challenge})
        if self.denied:
            return failure(403, "Forbidden")
        kind, name, *rest = [*request.path.strip("/").split("/"), ""]
        if not name:
            start = int(request.args.get("start", 0))
            link = (
                f"{request.base_url}?start={start + 1}" if start + 1 < len(self.secrets) else None
            )
            return reply({"value": [*self.secrets.values()][start : start + 1], "nextLink": link})
        if not re.fullmatch(r"[A-Za-z0-9-]{1,127}", name):
            return failure(400, "BadParameter")
        address, name = f"{request.host_url}secrets/{name}/1", name.lower()
        if request.method == "PUT":
            if name in self.deleted:
                return failure(409, "Conflict")
            attributes = {"updated": int(time.time())}
            self.secrets[name] = request.json | {"id": address, "attributes": attributes}
        if name not in (held := self.secrets if kind == "secrets" else self.deleted):
            return failure(404, "SecretNotFound")
        secret = held[name]
        if request.method == "DELETE":
            self.deleted[name] = self.secrets.pop(name)
        if "recover" in rest:
            self.secrets[name] = self.deleted.pop(name)
        return reply(secret)
