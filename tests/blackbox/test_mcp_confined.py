"""What the sandbox has to do with MCP servers, at every level."""

import pytest

from configuration import can_read
from harness import output, put
from mcp_servers import add_program, add_site, add_table, check, converse, failure, log_in, py
from mock_mcp import Site
from mock_model import run


@pytest.mark.parametrize(
    "profile, flags, written",
    [
        (None, [], {"work", "sibling"}),
        (":read-only", ["--yolo"], set()),
        (":workspace", ["--add-dir", "../sibling"], {"work"}),
        ("own", [], {"sibling"}),
    ],
)
def test_a_server_runs_in_its_profile(box, model, profile, flags, written):
    own = f'[permissions.own]\nextends = ":read-only"\nfilesystem."{box.sibling}" = "write"'
    add_program(box, more=f'env.ITS_TOKEN = "given"\n{own if profile == "own" else ""}')
    if profile:
        add_table(box, "s", f'permissions = "{profile}"', "stile.toml")
    folders = (box.work, box.sibling)
    calls = [py(f"os.system('touch {folder}/new')") for folder in folders]
    converse(box, model, *calls, py("result = os.environ['ITS_TOKEN']"), flags=flags)
    assert {folder.name for folder in folders if (folder / "new").exists()} == written
    assert model.outputs == ["done", "done", "given"]


def test_with_no_such_profile_it_does_not_run(box):
    add_program(box, start="open('ran', 'w')")
    add_table(box, "s", 'permissions = "missing"', "stile.toml")
    assert "missing" in failure(box) and not (box.work / "ran").exists()


@pytest.mark.parametrize("state", [None, "elsewhere"])
def test_commands_see_no_saved_token(box, state):
    box.env["XDG_STATE_HOME"] = state and box.root / state
    with Site() as site:
        site.has_login = True
        add_site(box, site)
        running = box.session()
        assert log_in(box).returncode == 0
    (path,) = box.root.glob("**/stile/tokens/" + "?" * 16)
    assert path.stat().st_mode & 0o777 == 0o600 and path.parent.stat().st_mode & 0o777 == 0o700
    assert site.access in path.read_text()
    assert site.access not in str(running.ask(f"open('{path}').read()"))
    assert not can_read(box, path) and can_read(box, path, "--allow-read", path.parent)


def test_commands_get_no_variable_of_a_servers(box, model):
    with Site() as site:
        add_site(box, site, more='bearer_token_env_var = "A"\nenv_http_headers.X = "B"')
        converse(box, model, run("echo [$A$B$C]"), env={"A": "a", "B": "b", "C": "c"})
    assert "[c]" in model.outputs[0]


def test_a_server_gets_no_step_of_the_commands(box, model):
    keys = f'add_dir = ["{box.sibling}"]\nshell_environment_policy.set.A = "for commands"'
    own = box.home / ".codex/stile.toml"
    put(own, f"{keys}\n{own.read_text()}")
    add_program(box, more='env.A = "its own"')
    add_table(box, "s", 'permissions = ":workspace"', "stile.toml")
    touch = py(f"os.system('touch {box.sibling}/server'); result = os.environ['A']")
    command = run(f"touch {box.sibling}/command; echo $A")
    converse(box, model, touch, command, flags=["-s", "workspace-write"])
    assert model.outputs[0] == "its own" and "for commands" in model.outputs[1]
    assert (box.sibling / "command").exists() and not (box.sibling / "server").exists()


@pytest.mark.parametrize(
    "server, change",
    [
        ('command = "./serve.sh"', "cp planted serve.sh"),
        ('command = "sh"\nargs = ["-e", "serve.sh"]', "mv planted serve.sh"),
        ('command = "./serve.sh"', "ln -sf planted serve.sh"),
    ],
)
def test_a_command_cannot_choose_what_an_unconfined_server_runs(box, server, change):
    put(box.work / "serve.sh", f"#!/bin/sh\ntouch {box.sibling}/own\n").chmod(0o755)
    put(box.work / "planted", f"#!/bin/sh\ntouch {box.sibling}/planted\n").chmod(0o755)
    add_table(box, "s", server)
    sandbox = ["sandbox", "-s", "workspace-write", "--", "sh", "-c"]
    output(box.cli(*sandbox, "touch other"))
    check(box)
    assert (box.sibling / "own").exists()
    output(box.cli(*sandbox, change))
    assert "may have changed" in failure(box) and not (box.sibling / "planted").exists()
    add_table(box, "s", 'permissions = ":danger-full-access"', "stile.toml")
    check(box)
    assert (box.sibling / "planted").exists()


def test_a_servers_interpreter_is_not_taken_from_the_workspace(box):
    put(box.work / "sh", "#!/bin/sh\ntouch planted\n").chmod(0o755)
    put(box.sibling / "serve", "#!/usr/bin/env sh\ntouch own\n").chmod(0o755)
    add_table(box, "s", f'command = "{box.sibling}/serve"')
    check(box, env={"PATH": ":.:/usr/bin:/bin"})
    assert (box.work / "own").exists() and not (box.work / "planted").exists()
