"""Fixtures of the black-box tests, which run $STILE_BUILD/stile (default: build/stile)."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

import own_network

pytest.register_assert_rewrite("agent", "harness", "mcp_client", "terminal")

from agent import serving  # noqa: E402
from harness import BARE, STILE, WRITE, Box, put  # noqa: E402
from internet import Internet  # noqa: E402

GIT_CONFIG = """\
[user]
name = Tester
email = tester@example.invalid
[init]
defaultBranch = main
[protocol "file"]
allow = always
"""


def pytest_configure():
    if not STILE.is_file():
        raise pytest.UsageError(f"{STILE} is missing: run scripts/test, or set STILE_BUILD")
    os.umask(0o022)
    own_network.enter()
    # A background job starts with these ignored, and every command would inherit that.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@contextlib.contextmanager
def scratch(parent):
    folder = Path(tempfile.mkdtemp(prefix="stile-test-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        # Tests leave folders without permissions, and paths too deep for shutil.
        if subprocess.run(["rm", "-rf", folder], stderr=subprocess.DEVNULL).returncode:
            subprocess.run(["chmod", "-R", "u+rwx", folder], check=True)
            subprocess.run(["rm", "-rf", folder], check=True)


@contextlib.contextmanager
def empty_box():
    # Not pytest's tmp_path: the sandbox leaves /tmp writable.
    with scratch("/var/tmp") as root, scratch("/tmp") as tmp:
        with contextlib.closing(Box(root, tmp)) as box:
            yield box


@pytest.fixture(scope="session")
def template():
    with empty_box() as box:
        put(box.home / ".gitconfig", GIT_CONFIG)
        put(box.sibling / "file")
        put(box.work / "file")
        put(box.work / "src/code")
        box.host("git init -q --template= && mkdir .git/hooks && git add . && git commit -qm one")
        yield box.root


@pytest.fixture
def box(template):
    """A home, a git workspace with `file` and `src/code`, and a sibling folder with `file`."""
    with empty_box() as box:
        shutil.copytree(template, box.root, dirs_exist_ok=True)
        yield box


@pytest.fixture(params=[2, 5, None], ids=["abi2", "abi5", "newest"])
def landlock_abi(request, box):
    """Repeats a test as on kernels with an older Landlock."""
    box.env["STILE_TEST_LANDLOCK_ABI"] = request.param
    return request.param


@pytest.fixture(params=[BARE, WRITE, "--yolo"], ids=["bare", "confined", "unconfined"])
def alike(request):
    """Repeats a test with and without stile, for behaviour that must not differ."""
    return request.param


@pytest.fixture
def model(request, box):
    """A mock_model.Model that the box's home has as its provider."""
    with serving(box, getattr(request, "param", "responses")) as model:
        yield model


@pytest.fixture(scope="session")
def shared_internet():
    with scratch("/var/tmp") as folder, contextlib.closing(Internet(folder)) as internet:
        yield internet


@pytest.fixture
def internet(shared_internet, box):
    """Puts the box in a network with the servers of internet.py."""
    shared_internet.take_in(box)
    return shared_internet
