"""Real package managers, against a registry of the test's own. Those not installed are skipped."""

import functools
import hashlib
import http.server
import io
import json
import os
import shutil
import tarfile
import threading
import zipfile
from pathlib import Path

import pytest

from harness import NETWORK, needs, output, put, snapshot
from levels import AT_GATE

CACHES = (".cache", ".npm", ".cargo", "go", ".m2", ".gradle")


class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "max-age=3600")
        super().end_headers()

    def log_message(self, *_):
        pass


class Registry(http.server.ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def offer(self, name, content):
        put(self.folder / name).write_bytes(content if type(content) is bytes else content.encode())


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


# Each fills the registry and the workspace, and returns a script that needs the package. That
# runs in a copy of the workspace, and with $OFFLINE set it must not use the network.


def npm(box, registry):
    manifest = {"name": "dep", "version": "1.0.0"}
    registry.offer("dep.tgz", tarred({"package/package.json": json.dumps(manifest)}))
    manifest["dist"] = {"tarball": f"{registry.url}/dep.tgz"}
    registry.offer("dep", json.dumps({"name": "dep", "versions": {"1.0.0": manifest}}))
    put(box.work / "src/package.json", '{"dependencies": {"dep": "1.0.0"}}')
    flags = f"--registry {registry.url} --no-audit --no-update-notifier ${{OFFLINE:+--offline}}"
    return f"npm install {flags}; test -d node_modules/dep"


def offer_wheel(registry):
    info = "dep-1.0.dist-info"
    files = {
        "dep.py": "",
        f"{info}/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    registry.offer("dep-1.0-py3-none-any.whl", zipped(files))
    return f"{registry.url}/dep-1.0-py3-none-any.whl"


def pip(box, registry):
    flags = "--no-index --disable-pip-version-check --trusted-host 127.0.0.1 --retries 0"
    return f"pip install {flags} --target out {offer_wheel(registry)}; test -f out/dep.py"


def uv(box, registry):
    flags = "--no-index --target out ${OFFLINE:+--offline}"
    return f"uv pip install {flags} {offer_wheel(registry)}; test -f out/dep.py"


def cargo(box, registry):
    package = '[package]\nname = "{}"\nversion = "1.0.0"\n'
    crate = tarred({"dep-1.0.0/Cargo.toml": package.format("dep"), "dep-1.0.0/src/lib.rs": ""})
    entry = {"name": "dep", "vers": "1.0.0", "deps": [], "features": {}}
    registry.offer("crate", crate)
    registry.offer("3/d/dep", json.dumps(entry | {"cksum": hashlib.sha256(crate).hexdigest()}))
    registry.offer("config.json", json.dumps({"dl": f"{registry.url}/crate?{{crate}}"}))
    dependency = '[dependencies]\ndep = { version = "1", registry = "own" }\n'
    put(box.work / "src/Cargo.toml", package.format("app") + dependency)
    put(box.work / "src/src/lib.rs", "extern crate dep;")
    box.env["CARGO_REGISTRIES_OWN_INDEX"] = f"sparse+{registry.url}/"
    box.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", Path.home() / ".rustup")
    return "cargo check ${OFFLINE:+--offline}"


def go(box, registry):
    name = "example.invalid/dep"
    files = {f"{name}@v1.0.0/go.mod": f"module {name}\n", f"{name}@v1.0.0/d.go": "package dep\n"}
    registry.offer(f"{name}/@v/v1.0.0.zip", zipped(files))
    registry.offer(f"{name}/@v/v1.0.0.mod", f"module {name}\n")
    registry.offer(f"{name}/@v/v1.0.0.info", '{"Version": "v1.0.0"}')
    put(box.work / "src/go.mod", f"module app\ngo 1.19\nrequire {name} v1.0.0\n")
    put(box.work / "src/app.go", f'package app\nimport _ "{name}"\n')
    box.env |= {"GOPROXY": registry.url, "GOSUMDB": "off", "GOFLAGS": "-mod=mod -buildvcs=false"}
    return "go build"


def offer_pom(registry):
    names = "<groupId>own</groupId><artifactId>dep</artifactId><version>1</version>"
    pom = f"<project><modelVersion>4.0.0</modelVersion>{names}<packaging>pom</packaging></project>"
    registry.offer("own/dep/1/dep-1.pom", pom)
    return names


def mvn(box, registry):
    put(
        box.work / "src/pom.xml",
        f"<project><modelVersion>4.0.0</modelVersion><parent>{offer_pom(registry)}</parent>"
        "<artifactId>app</artifactId><repositories><repository><id>central</id>"
        f"<url>{registry.url}</url></repository></repositories></project>",
    )
    # Java takes the home folder from /etc/passwd.
    box.env["MAVEN_OPTS"] = f"-Duser.home={box.home}"
    return "mvn -B ${OFFLINE:+--offline} validate"


def gradle(box, registry):
    offer_pom(registry)
    put(
        box.work / "src/build.gradle",
        f"repositories {{ maven {{ url = '{registry.url}'; allowInsecureProtocol = true }} }}\n"
        "configurations { own }\ndependencies { own 'own:dep:1' }\nconfigurations.own.resolve()\n",
    )
    box.env["GRADLE_OPTS"] = box.env["JAVA_TOOL_OPTIONS"] = f"-Duser.home={box.home}"
    return "gradle --no-daemon ${OFFLINE:+--offline} help"


SLOW = pytest.mark.skipif(not os.environ.get("STILE_TEST_JAVA"), reason="set STILE_TEST_JAVA")


def case(tool, *marks):
    return pytest.param(tool, marks=[needs(tool.__name__), *marks], id=tool.__name__)


@pytest.fixture(params=[*map(case, (npm, pip, uv, cargo, go)), case(mvn, SLOW), case(gradle, SLOW)])
def tool(request, box):
    """A script for the tool, and a function that takes the registry away."""
    with Registry(box.root / "registry") as registry:
        script = f'cp -r src "$(mktemp -d -p .)/p"; cd "$_"; {request.param(box, registry)}'
        yield script, lambda: shutil.rmtree(registry.folder)
        registry.shutdown()


def run_offline(box, script):
    """Gradle needs a UDP socket, which level gate gives it only with the network on."""
    return box.sh(script, *(NETWORK if AT_GATE and "gradle" in script else ()), env={"OFFLINE": 1})


def real_caches(box):
    return snapshot(*(box.home / name for name in CACHES))


@pytest.mark.parametrize("folders", [(), (*CACHES, "go/pkg")], ids=["missing", "empty"])
def test_downloads_at_once_serve_a_later_run_offline(box, tool, folders):
    script, withdraw = tool
    for name in folders:
        (box.home / name).mkdir()
    before = real_caches(box)
    for process in [box.start(f"set -e; {script}", *NETWORK) for _ in range(2)]:
        output(process.finish())
    withdraw()
    output(run_offline(box, script))
    assert real_caches(box) == before
    output(box.cli("cache", "clear"))
    assert run_offline(box, script).returncode != 0


def test_the_real_cache_serves_offline(request, box, tool):
    if AT_GATE and request.node.callspec.id in ("npm", "pip", "uv"):
        pytest.skip("at level gate, these start with an empty cache")
    script, withdraw = tool
    box.host(script)
    withdraw()
    before = real_caches(box)
    output(run_offline(box, script))
    assert real_caches(box) == before
