"""A web server on loopback for a stand-in, with or without TLS."""

import json
import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server


class Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


def reply(body, status=200, **headers):
    return Response(json.dumps(body), status, headers, content_type="application/json")


def private_key():
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return key, pem.decode()


def certificate(folder):
    """A file with a key and its own certificate for 127.0.0.1."""
    key, pem = private_key()
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    day, now = timedelta(days=1), datetime.now(UTC)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    path = folder / "loopback.pem"
    path.write_text(pem + signed.public_bytes(serialization.Encoding.PEM).decode())
    return str(path)


@contextmanager
def serving(handle, certificate=None):
    """Yields the address at which `handle` turns requests into responses."""
    tls = None
    if certificate:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
    application = Request.application(handle)
    server = make_server("127.0.0.1", 0, application, True, request_handler=Quiet, ssl_context=tls)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()
