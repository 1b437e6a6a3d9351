"""stile config explain, stile check and stile doctor."""

import shlex

import pytest

from configuration import (
    can_read,
    check,
    doctor,
    explain,
    profile,
    project_file,
    system_file,
    user_file,
)
from harness import LEVEL, READ_ONLY, WRITE, output, put

SECRET = "hunter2"


def test_explain_gives_origins_what_was_overridden_and_what_was_skipped(box):
    user = user_file(box, '# note\nsandbox_mode = "read-only"\npersonality = "m"\n')
    skipped = project_file(box.work, "")
    document = explain(box, WRITE)
    values = {entry["key"]: entry for entry in document["values"]}
    assert values["sandbox_mode"] == {
        "key": "sandbox_mode",
        "value": "workspace-write",
        "origin": "--sandbox",
        "used": True,
        "overrides": [{"value": "read-only", "origin": f"{user}:2"}],
    }
    assert not values["personality"]["used"] and values["web_search"]["origin"] == "default"
    (layer,) = (layer for layer in document["layers"] if layer["status"] == "skipped")
    assert layer["source"] == str(skipped) and "not trusted" in layer["reason"]
    rules = {(rule["access"], rule["path"]) for rule in document["boundary"]["rules"]}
    assert {("write", str(box.work)), ("protect", str(box.work / ".git"))} <= rules
    text = output(box.cli("config", "explain", WRITE))
    for part in (f'overrides "read-only"  ({user}:2)', "not trusted", "Boundary: work", "~/.ssh"):
        assert part in text


def test_explain_takes_a_key(box):
    user_file(box, '[projects."/a.b"]\ntrust_level = "trusted"\n')
    assert [entry["value"] for entry in explain(box, "projects./a.b")["values"]] == ["trusted"]
    assert explain(box, "sandbox_mode")["values"][0]["value"] == "workspace-write"
    result = box.cli("config", "explain", "sandbox_mdoe")
    assert result.returncode == 1 and "did you mean sandbox_mode?" in result.stderr


def test_reports_mask_secrets(box):
    text = f"""
        otel.exporter.headers.x = "{SECRET}"
        shell_environment_policy.set = {{ A_TOKEN = "{SECRET}", PLAIN = "visible" }}
        notify = ["A=1 DB_PASS={SECRET} run", "--token {SECRET}", "--json={{'apiKey':'{SECRET}'}}"]
        instructions = "use ghp_{SECRET}{SECRET}{SECRET}"
        chatgpt_base_url = "https://other.test/s/{SECRET}{SECRET}{SECRET}/mcp"
        model_providers.p = {{ name = "p", experimental_bearer_token = "{SECRET}" }}
        [mcp_servers.a]
        command = "x"
        args = ["--token", "{SECRET}", "--api-key={SECRET}", "Authorization: Bearer {SECRET}"]
        env.ANY = "{SECRET}"
        [mcp_servers.b]
        url = "https://me:{SECRET}@host.test/path?k={SECRET}"
        http_headers.Any = "{SECRET}"
        bearer_token_env_var = "B_TOKEN"
    """
    user_file(box, text)
    again = ("-c", f'mcp_servers.a.env={{ANY="{SECRET}"}}')
    for words in (["config", "explain"], ["config", "explain", "--json"], ["doctor"]):
        assert SECRET not in output(box.cli(*words, *again))
    shown = output(box.cli("config", "explain"))
    assert "visible" in shown and "host.test/path" in shown and "B_TOKEN" in shown


def test_reports_leave_no_state(box):
    output(box.cli("config", "explain"))
    output(box.cli("check", "write", "file"))
    output(box.cli("doctor", env={"TMPDIR": box.tmp}))
    assert not box.state.exists() and not list(box.tmp.iterdir())


@pytest.mark.parametrize(
    "action, target, mode, remedy",
    [
        ("write", "sibling/file", WRITE, "--add-dir {root}/sibling"),
        ("write", "it's/file", WRITE, "--add-dir '{root}/it'\\''s'"),
        ("write", "work/link/new", WRITE, "--add-dir {root}/sibling"),
        ("write", "work/.git/hooks/new", WRITE, "--add-dir {root}/work/.git/hooks"),
        ("write", "work/file", READ_ONLY, "--allow-write {root}/work"),
        ("write", "work/.git/new", READ_ONLY, "--allow-write {root}/work/.git"),
        ("read", "home/.ssh/key", WRITE, "--allow-read {root}/home/.ssh/key"),
    ],
)
def test_check_agrees_with_the_sandbox_and_its_remedy_works(box, action, target, mode, remedy):
    put(box.home / ".ssh/key")
    put(box.root / "it's/file")
    (box.work / "link").symlink_to(box.sibling)
    path = box.root / target

    def works(*flags):
        return box.can_write(path, *flags) if action == "write" else can_read(box, path, *flags)

    answer = check(box, action, path, mode)
    assert not answer["allowed"] and not works(mode)
    assert answer["remedy"] == remedy.format(root=box.root)
    step = shlex.split(answer["remedy"])
    assert check(box, action, path, mode, *step)["allowed"] and works(mode, *step)


def test_check_names_the_entry_or_the_administrator(box):
    path = user_file(box, profile(f'"{box.sibling}" = "deny"', ":read-only"))
    assert f"{path}:6" in check(box, "read", "../sibling/file")["rule"]
    assert check(box, "write", "file")["flags"] == ["--allow-write", str(box.work)]
    assert check(box, "write", "/dev/null")["allowed"]
    user_file(box, "")
    system_file(box, "requirements.toml", 'allowed_sandbox_modes = ["read-only"]')
    for question in (["write", "file"], ["connect", "a.test"]):
        assert "administrator" in check(box, *question)["remedy"]


def test_check_connect(box):
    answer = check(box, "connect", "a.test:443", READ_ONLY)
    step = shlex.split(answer["remedy"])
    assert not answer["allowed"] and check(box, "connect", "a.test:443", *step)["allowed"]
    assert not check(box, "connect", box.root / "socket", *step)["allowed"]


def failures(checks):
    failed = {name: check for name, check in checks.items() if check["status"] == "fail"}
    assert all(check["remediation"] for check in failed.values())
    return list(failed)


def test_doctor_proves_enforcement_and_needs_no_model_key(box):
    user_file(box, 'model_provider = "p"\nmodel_providers.p = { name = "p", env_key = "UNSET" }')
    checks = doctor(box)
    assert {check["status"] for check in checks.values()} == {"ok"}
    assert "loopback" in checks["sandbox.platform"]["summary"]
    assert f"level {LEVEL}" in checks["sandbox.platform"]["summary"]
    summary = output(box.cli("doctor", "--summary"))
    assert len(summary.splitlines()) == len(checks) < len(output(box.cli("doctor")).splitlines())


@pytest.mark.parametrize(
    "flags, rung",
    [
        ("-p absent", "config.files"),
        ("-c web_search=1", "config.syntax"),
        ("-P absent", "config.precedence"),
        ("--add-dir absent", "sandbox.filesystem"),
    ],
)
def test_doctor_fails_on_the_rung_at_fault(box, flags, rung):
    assert failures(doctor(box, *flags.split())) == [rung]


@pytest.mark.parametrize("lack", ["landlock", "listener"])
def test_doctor_fails_on_a_host_that_cannot_confine(box, lack):
    box.level, box.lacks = None, ["namespaces", lack]
    checks = doctor(box)
    assert failures(checks) == ["sandbox.platform"]
    assert all(word in str(checks["sandbox.platform"]).lower() for word in ("namespace", lack))
