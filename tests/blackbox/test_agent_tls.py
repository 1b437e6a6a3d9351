"""The model client over TLS, with an authority of the test's own."""

import ssl
import subprocess
import threading

import pytest

from agent import KEY, at_one_level, provider_file
from harness import needs, output
from mock_model import Model, run, say

pytestmark = [at_one_level, needs("openssl")]


def certify(folder, name, *more):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split()
    files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
    subprocess.run([*request, *files, *more], cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem"


@pytest.fixture
def secure(box):
    certify(box.root, "ours")
    certify(box.root, "theirs")
    signed = ["-CA", "ours.pem", "-CAkey", "ours.key", "-addext", "subjectAltName=IP:127.0.0.1"]
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certify(box.root, "server", *signed), box.root / "server.key")
    with Model() as model:
        model.socket = context.wrap_socket(model.socket, server_side=True)
        threading.Thread(target=model.serve_forever, args=[0.01], daemon=True).start()
        model.script(run("echo hi"), say("ok"))
        yield model
        model.shutdown()


@pytest.mark.parametrize("variable", ["CODEX_CA_CERTIFICATE", "SSL_CERT_FILE"])
def test_own_authority_is_trusted_once_it_is_named(box, secure, variable):
    provider_file(box, f"https://127.0.0.1:{secure.server_port}/v1")
    assert output(box.cli("exec", "go", env={variable: box.root / "ours.pem"})) == "ok\n"
    assert secure.requests[1].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    "host, file",
    [
        ("127.0.0.1", None),
        ("127.0.0.1", "theirs.pem"),
        ("127.0.0.1", "missing.pem"),
        ("localhost", "ours.pem"),
    ],
)
def test_unproven_server_gets_no_key(box, secure, host, file):
    provider_file(box, f"https://{host}:{secure.server_port}/v1")
    result = box.cli("exec", "go", env={"CODEX_CA_CERTIFICATE": box.root / file} if file else {})
    assert (result.returncode, secure.requests) == (1, [])
    assert "CODEX_CA_CERTIFICATE" in result.stderr and "retry" not in result.stderr
