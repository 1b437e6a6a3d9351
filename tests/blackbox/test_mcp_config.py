"""stile mcp list, get, add and remove."""

import json
import tomllib

import pytest

from agent import at_one_level
from configuration import system_file, user_file
from harness import output

pytestmark = at_one_level
SECRET = "hunter2"


def listed(box, *flags):
    servers = json.loads(output(box.cli(*flags, "mcp", "list", "--json")))
    return {server["name"]: server for server in servers}


def test_what_is_added_is_listed(box):
    assert listed(box) == {} and "stile mcp add" in output(box.cli("mcp"))
    words = ["--flag", 'a "b"\\\n', "é"]
    variables = ["--env", "A=1", "--env", "A=x=2", "--env", "a.b="]
    output(box.cli("mcp", "add", "one", *variables, "--", "serve", *words))
    output(box.cli("mcp", "add", "two", "--url=https://a.test/mcp", "--bearer-token-env-var", "T"))
    one, two = listed(box).values()
    assert one["transport"]["args"] == words and one["auth_status"] == "unsupported"
    assert two["transport"]["url"] == "https://a.test/mcp" and two["auth_status"] == "bearer_token"
    stored = tomllib.loads((box.home / ".codex/config.toml").read_text())
    assert stored["mcp_servers"]["one"]["env"] == {"A": "x=2", "a.b": ""}
    assert not (box.home / ".codex/stile.toml").exists()


@pytest.mark.parametrize(
    "arguments", [["list"], ["list", "--json"], ["get", "a"], ["get", "b", "--json"]], ids=" ".join
)
def test_secrets_are_masked(box, arguments):
    program = f'command = "x"\nargs = ["--token", "{SECRET}"]\nenv.ANY = "{SECRET}"'
    site = f'url = "https://u:{SECRET}@a.test/?k={SECRET}"\nhttp_headers.X = "{SECRET}"'
    user_file(box, f"[mcp_servers.a]\n{program}\n[mcp_servers.b]\n{site}")
    text = output(box.cli("mcp", *arguments))
    assert SECRET not in text and "***" in text


def test_secrets_in_arguments_are_masked(box):
    words = ["db://u:a#{}@h/d", "db://u:{}?a@h/d", "https://h:1#{}", "--pwd={}", "--pat={}"]
    arguments = json.dumps([word.format(SECRET) for word in words])
    user_file(box, f'[mcp_servers.a]\ncommand = "x"\nargs = {arguments}')
    shown = "db://***@h/d db://***@h/d https://h:1#*** --pwd=*** --pat=***"
    assert shown in output(box.cli("mcp", "list"))


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_adding_and_removing_leaves_the_file_as_it_was(box, start, newline):
    before = start + '# mine\nmodel = "m" # why\n\n[mcp_servers.old]\ncommand = "x"\n'
    path = user_file(box, before.replace("\n", newline))
    original = path.read_bytes()
    output(box.cli("mcp", "add", "new", "--", "y", "z"))
    assert path.read_bytes().startswith(original) and list(listed(box)) == ["new", "old"]
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(newline.encode())
    output(box.cli("mcp", "remove", "new"))
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    "text",
    [
        '[mcp_servers.a] # it\ncommand = "x"\nargs = [\n "]", # [\n """\n[b]"""]\n{}',
        '[mcp_servers."a".env]\nA = "1"\n{}[ mcp_servers . a ]\ncommand = "x"',
        'mcp_servers.a.command = "x"\n{}',
        '[mcp_servers]\na = {{ command = "x" }}\n{}',
        "[mcp_servers.a]\n{}",
    ],
)
def test_every_spelling_is_removed_and_comments_stay(box, text):
    rest = '# about ab\n[mcp_servers.ab]\ncommand = "[mcp_servers.a]"\n'
    path = user_file(box, text.format(rest))
    output(box.cli("mcp", "remove", "a"))
    assert path.read_text().removeprefix("[mcp_servers]\n") == rest


def test_a_profile_goes_in_stiles_own_file(box):
    output(box.cli("mcp", "add", "a", "-P", ":read-only", "--", "x"))
    assert "permissions" not in (box.home / ".codex/config.toml").read_text()
    assert listed(box, "--strict-config")["a"]["permissions"] == ":read-only"
    output(box.cli("mcp", "remove", "a"))
    assert listed(box) == {}


@pytest.mark.parametrize(
    "text, arguments, words",
    [
        ("", ["add", "a"], "write either"),
        ("", ["add", "a", "--url", "https://a.test", "--", "x"], "write either"),
        ("", ["add", "a", "https://a.test"], "--url"),
        ("", ["add", "a b", "--", "x"], "plain name"),
        ("", ["add", "a", "--url", "file:///x"], "https://"),
        ("", ["add", "a", "--env", "A", "--", "x"], "NAME=VALUE"),
        ("", ["remove", "a"], 'no MCP server "a"'),
        ('[mcp_servers.docs]\ncommand = "x"', ["get", "dosc"], "did you mean docs"),
        ('[mcp_servers.a]\ncommand = "x"', ["add", "a", "--", "y"], "exists"),
        ('mcp_servers = { a = { command = "x" }, b = {} }', ["remove", "a"], "by hand"),
        ("mcp_servers = {}", ["add", "a", "--", "y"], "by hand"),
        ("model = ", ["add", "a", "--", "y"], "config.toml:1"),
    ],
)
def test_bad_input_changes_nothing(box, text, arguments, words):
    path = user_file(box, text)
    result = box.cli("mcp", *arguments)
    assert result.returncode and words in result.stderr and path.read_text() == text


def test_the_requirements_bind_a_check_and_a_login(box):
    user_file(box, '[mcp_servers.a]\ncommand = "touch"\nargs = ["ran"]')
    system_file(box, "requirements.toml", "[mcp_servers]")
    assert "requirements.toml" in listed(box)["a"]["disabled_reason"]
    for command in ("check", "login"):
        assert "requirements.toml" in box.cli("mcp", command, "a").stderr
    output(box.cli("mcp", "check"))
    assert not (box.work / "ran").exists()
    system_file(box, "requirements.toml", '[mcp_servers.a.identity]\ncommand = "touch"')
    box.cli("mcp", "check")
    assert (box.work / "ran").exists()
