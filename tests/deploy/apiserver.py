"""A real kube-apiserver and etcd on loopback. There is no node, so nothing runs by itself."""

import json
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from uuid import uuid4

import httpx
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from decisionbox_dagster.local.programs import install
from tests.servers import free_port
from tests.stack import wait_for


class ApiServer:
    def __init__(self, folder, port, token):
        self.url = f"https://127.0.0.1:{port}"
        self._folder, self._token = folder, token
        self._certificate = folder / "certificates" / "apiserver.crt"
        wait_for(lambda: self._certificate.with_suffix(".key").exists(), "its certificate")
        self.http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=self._certificate),
            trust_env=False,
            timeout=60,
        )
        wait_for(lambda: self.http.get("/readyz").is_success, "kube-apiserver")

    def get(self, path):
        return self.http.get(path).raise_for_status().json()

    def post(self, path, body):
        response = self.http.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def add_namespace(self, name):
        """One that admits only pods of the strictest standard."""
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.post("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        accounts = f"/api/v1/namespaces/{name}/serviceaccounts"
        self.post(accounts, {"metadata": {"name": "default"}})

    def admit(self, namespace, template):
        """As a controller would ask for the template's pod."""
        pod = {"metadata": {**template["metadata"], "name": "trial"}, "spec": template["spec"]}
        self.post(f"/api/v1/namespaces/{namespace}/pods?dryRun=All", pod)

    def may(self, namespace, account, verb, resource, group=""):
        asked = {"namespace": namespace, "verb": verb, "resource": resource, "group": group}
        user = f"system:serviceaccount:{namespace}:{account}"
        review = {"spec": {"user": user, "resourceAttributes": asked}}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return self.post(path, review)["status"]["allowed"]

    def token_of(self, namespace, account):
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        return self.post(path, {"spec": {}})["status"]["token"]

    def kubeconfig(self, token=None):
        """The admin's, unless a token is given."""
        cluster = {"server": self.url, "certificate-authority": str(self._certificate)}
        config = {
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": "it", "user": {"token": token or self._token}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "current-context": "it",
        }
        path = self._folder / f"kubeconfig-{uuid4().hex}"
        path.touch(0o600)
        path.write_text(json.dumps(config))
        return path


@contextmanager
def running_apiserver(folder):
    programs = install("kubernetes-server", "etcd")
    port, token = free_port(), uuid4().hex
    etcd, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    (folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
    (folder / "key").write_bytes(
        rsa.generate_private_key(65537, 2048).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
    )
    options = {
        "etcd": {
            "data-dir": "etcd",
            "listen-client-urls": etcd,
            "advertise-client-urls": etcd,
            "listen-peer-urls": peers,
        },
        "kube-apiserver": {
            "etcd-servers": etcd,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "cert-dir": "certificates",
            "token-auth-file": "tokens",
            "authorization-mode": "RBAC",
            "service-account-issuer": "decisionbox-tests",
            "service-account-key-file": "key",
            "service-account-signing-key-file": "key",
            "service-cluster-ip-range": "10.0.0.0/24",
        },
    }
    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        for name, flags in options.items():
            command = [programs / name, *(f"--{flag}={value}" for flag, value in flags.items())]
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
        server = ApiServer(folder, port, token)
        stack.callback(server.http.close)
        yield server
