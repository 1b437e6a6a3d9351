"""--print-profile, which shows the Seatbelt profile of macOS on any system."""

import re

import pytest

from harness import FORCED_LEVEL, READ_ONLY, output, put

pytestmark = pytest.mark.skipif(bool(FORCED_LEVEL), reason="does not depend on the level")


def profile(box, *flags):
    """The rules, with each parameter's value in its place."""
    text = output(box.cli("sandbox", "--print-profile", *flags))
    rules, parameters = text.split("\n; Parameters\n")
    assert str(box.root) not in rules
    values = dict(re.findall(r"^; (\w+) = (.*)$", parameters, re.MULTILINE))
    assert len(values) == len(parameters.splitlines())
    return re.sub(r'\(param "(\w+)"\)', lambda found: values[found[1]], rules)


def test_it_shows_the_policy_and_runs_nothing(box):
    put(box.home / ".ssh/id_ed25519")
    rules = profile(box, "--", "touch", "ran")
    assert rules.startswith("(version 1)\n(deny default)\n")
    assert f"(allow file-write* file-link (subpath {box.work}))" in rules
    assert f"(deny file-write* file-link (subpath {box.work}/.codex)" in rules
    assert f"(deny file-read* (subpath {box.home}/.ssh)" in rules
    assert "remote ip" not in rules and "COMMIT_EDITMSG" not in rules
    assert not (box.work / "ran").exists()
    assert f"(subpath {box.work})" not in profile(box, READ_ONLY)


def test_steps_show(box):
    rules = profile(box, "--allow-git", "--allow-domain", "a.test", "--allow-port", "5432")
    assert "COMMIT_EDITMSG" in rules
    assert "(remote ip localhost:PORT)" in rules and '(remote tcp "localhost:5432")' in rules


def test_a_name_stays_on_its_line(box):
    odd = put(box.root / 'x")\n(allow default)/file').parent
    assert "\n(allow default)" not in profile(box, "--add-dir", odd)


def test_full_access_has_none(box):
    result = box.cli("sandbox", "--print-profile", "--yolo")
    assert result.returncode == 125 and "has no profile" in result.stderr
