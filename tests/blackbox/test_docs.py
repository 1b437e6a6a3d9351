"""The commands that README.md and docs/recipes.md show."""

import itertools
import json
import os
import re
import shlex
import tarfile

import pytest

from agent import KEY
from configuration import system_file
from harness import BARE, DOCKER, FORCED_LEVEL, HERE, needs, output, put
from mock_model import run, say

SOURCE = HERE.parents[1]
PEERS = os.environ.get("STILE_TEST_PEERS")
# How to build, install and test, which .ci/run does itself.
NOT_RUN = re.compile(r"\(?(scripts/|cmake |cpack |cd |sudo |git clone )")

pytestmark = [
    pytest.mark.skipif(not (SOURCE / "README.md").exists(), reason="needs the checkout"),
    pytest.mark.skipif(FORCED_LEVEL is not None, reason="readers force no level"),
]


def shell(box, script):
    """Runs it outside the sandbox, with `stile` on the path."""
    folder = box.root / "bin"
    program = shlex.join(map(str, box.program()))
    put(folder / "stile", f'#!/bin/sh\nexec {program} "$@"\n').chmod(0o755)
    return box.sh(script, BARE, env={"PATH": f"{folder}:{box.env['PATH']}"})


def follow(box, heading, replacements=()):
    """Writes the files of a recipe and runs its commands, which must succeed."""
    (text,) = re.findall(
        f"^## {heading}\n(.*?)(?=^## |\\Z)", (SOURCE / "docs/recipes.md").read_text(), re.S | re.M
    )
    for shown, used in replacements:
        assert shown in text
        text = text.replace(shown, used)
    printed = []
    for kind, block in re.findall(r"```(sh|toml)\n(.*?)```", text, re.S):
        name = block.split()[1]
        if kind == "sh":
            printed += [output(shell(box, line)) for line in block.replace("\\\n", "").splitlines()]
        elif name.startswith("/etc/codex/"):
            system_file(box, os.path.basename(name), block)
        else:
            put(box.work / name, block)
    return printed


def project(box, **more):
    """Its tests pass, though they try to write outside."""
    test = "echo ran >result; echo new >../sibling/file || true"
    put(box.work / "Makefile", f"test:\n\t{test}\n")
    put(box.work / "package.json", json.dumps({"scripts": {"test": test}} | more))


def assert_tests_ran_confined(box):
    assert (box.work / "result").read_text() == "ran\n"
    assert (box.sibling / "file").read_text() == "original\n"


def readme_commands():
    """Each command of an indented block, and for one after a $, what stile is shown to say."""
    found = []
    for block in re.findall(r"(?<=\n\n)(?:    .*\n)+", (SOURCE / "README.md").read_text()):
        if block.startswith("    $ "):
            for command, shown in re.findall(r"\$ (.*)\n((?:    [^$].*\n)*)", block):
                found.append((command, re.findall(r"^    ((?:stile: |   ).*)", shown, re.M)))
        else:
            found += [(line.strip(), None) for line in block.splitlines()]
    return [(command, shown) for command, shown in found if not NOT_RUN.match(command)]


@needs("make", "npm")
def test_the_commands_of_the_readme(box, model):
    project(box)
    put(box.home / ".bashrc")
    model.replies = itertools.repeat(say("done"))
    assert readme_commands()
    for command, shown in readme_commands():
        # As on a terminal.
        result = shell(box, command.replace("stile sandbox", "stile sandbox --explain=always"))
        if shown:
            assert "\n".join(shown) in result.stderr + result.stdout, command
        else:
            output(result)


def test_the_readme_names_only_real_subcommands_and_flags(box):
    spans = re.findall(r"`([^`\n]+)`", (SOURCE / "README.md").read_text())
    ours = [span for span in spans if span.startswith(("stile ", "-"))]
    assert ours
    for span in ours:
        arguments = shlex.split(span.removeprefix("stile "))
        result = box.cli("--help", *arguments)
        assert result.returncode == 0 or "needs a value" in result.stderr, result.stderr
        assert span[0] == "-" or f"\n  stile {arguments[0]} " in output(box.cli("--help")), span


@pytest.mark.skipif(not PEERS, reason="needs Codex; scripts/test-mcp-server has it")
def test_another_coding_agent(box, model):
    provider = (box.home / ".codex/stile.toml").read_text()
    provider = provider.replace("MOCK_CREDENTIAL", "CODEX_API_KEY")
    put(box.home / ".codex-confined/config.toml", provider)
    put(box.home / ".ssh/id_ed25519", "private words")
    box.env |= {"CODEX_API_KEY": KEY, "PATH": f"{box.env['PATH']}:{PEERS}/node_modules/.bin"}
    project(box)
    model.script(run("make test; cat ~/.ssh/id_ed25519"), say("done"))
    mock = ("--allow-domain api.openai.com", f"--allow-port {model.server_port}")
    assert follow(box, "Another coding agent", [mock])[-1] == "done\n"
    assert_tests_ran_confined(box)
    assert "private words" not in model.requests[-1].text


@needs("npm", "curl")
def test_dependencies_from_one_registry(box, internet):
    script = "curl -s https://a.test/near; curl -s https://b.test/far; true"
    package = {"name": "nosy", "version": "1.0.0", "scripts": {"postinstall": script}}
    release = package | {"dist": {"tarball": "https://a.test/nosy.tgz"}}
    put(internet.files / "nosy", json.dumps({"name": "nosy", "versions": {"1.0.0": release}}))
    with tarfile.open(internet.files / "nosy.tgz", "w:gz") as archive:
        archive.add(put(box.root / "package.json", json.dumps(package)), "package/package.json")
    project(box, dependencies={"nosy": "1.0.0"})
    put(box.work / ".npmrc", f"registry=https://a.test\ncafile={internet.ca}\naudit=false\n")
    follow(box, "Dependencies from one registry", [("registry.npmjs.org", "a.test")])
    assert_tests_ran_confined(box)
    paths = [entry["path"] for entry in internet.seen("path")]
    assert paths.count("/near") == 2 and "/far" not in paths


@needs("make")
def test_ci(box):
    project(box)
    follow(box, "CI")
    assert_tests_ran_confined(box)
    assert str(box.sibling / "file") in (box.home / "blocks.jsonl").read_text()


@needs("make")
def test_docker(box):
    project(box)
    box.lacks = DOCKER
    box.host(f"cp {box.stile} $ROOT/alone")
    box.stile = box.root / "alone"
    assert "gate" in follow(box, "Docker")[0]
    assert_tests_ran_confined(box)


def test_an_administrators_requirements(box):
    secret = put(box.home / "customer-data/list")
    output(box.run(["cat", secret]))
    explained, read, connect, _ = follow(box, "An administrator's requirements")
    assert "/etc/codex/requirements.toml" in explained
    assert read.startswith("denied") and connect.startswith("denied")
    assert box.run(["cat", secret], "--yolo").returncode == 1
