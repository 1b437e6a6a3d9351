"""The log of runs, blocks and decisions."""

import json
import stat

from configuration import mount_for_stile
from harness import READ_ONLY, WRITE, output
from hosting import answer_once
from levels import chooses_its_level, sees_blocks

LIMIT = 1024 * 1024


def entries(box, *flags, **options):
    lines = output(box.cli("log", "--json", *flags, **options)).splitlines()
    return [json.loads(line) for line in lines]


def events(box, *flags, **options):
    return [entry["event"] for entry in entries(box, *flags, **options)]


@chooses_its_level
@sees_blocks
def test_it_has_runs_blocks_and_decisions(box):
    question, *_ = answer_once(box, "touch $SIBLING/new; exit 3", "NO")
    started, answered, denied, *_, ended = entries(box)
    assert (started["program"], started["boundary"]) == ("bash", "workspace-write")
    assert (answered["answer"], answered["remedy"]) == ("no", question["remedy"])
    assert (denied["event"], denied["target"]) == ("denied", str(box.sibling / "new"))
    assert (ended["event"], ended["status"], ended["run"]) == ("ended", 3, started["run"])
    text = output(box.cli("log"))
    assert "answer: no" in text and "status 3" in text and "bash (+2 arguments)" in text


@chooses_its_level
def test_it_shows_one_project_unless_asked_for_all(box):
    box.run(["git", "status"], "--allow-domain", "a.test")
    box.run(["true"], "--add-dir", "missing")
    assert events(box) == ["started", "ended", "started", "failed"]
    assert events(box, cwd=box.sibling) == []
    text = output(box.cli("log", "--all", cwd=box.sibling))
    assert "git status: workspace-write, network filtered" in text


@chooses_its_level
@sees_blocks
def test_it_keeps_no_secret_and_no_escape_sequence(box):
    box.run(["true", "hunter2", "--token=hunter2", "https://me:hunter2@example.invalid/"])
    box.run(["PASSWORD=hunter2", "true"])
    box.run(["true"], "-c", "shell_environment_policy.set.A=hunter2")
    script = "touch $SIBLING/$MY_TOKEN $SIBLING/$'\\e[2J\\n'"
    box.sh(script, "--explain=always", "--allow-env=MY_TOKEN", env={"MY_TOKEN": "hunter2"})
    assert "hunter2" not in (box.state / "log/current").read_text()
    text = output(box.cli("log"))
    assert f"{box.sibling}/***" in text and "\\x1b[2J\\x0a" in text and "\x1b" not in text


def test_it_is_private_and_hidden_from_commands(box):
    log = box.state / "log/current"
    assert "started" not in box.run(["cat", log]).stdout
    assert [stat.S_IMODE(path.stat().st_mode) for path in (log.parent, log)] == [0o700, 0o600]
    assert "started" not in box.run(["cat", log], READ_ONLY).stdout
    assert "started" in output(box.run(["cat", log], "--allow-read", log.parent))
    assert not box.can_write(log, "--add-dir", box.home)


@chooses_its_level
def test_concurrent_runs_lose_nothing_while_it_is_put_aside(box):
    box.run(["true"])
    log = box.state / "log"
    (log / "previous").write_text("oldest\n")
    (log / "current").write_text("\n" * (LIMIT - 2000))
    for process in [box.start("true") for _ in range(16)]:
        output(process.finish())
    assert sorted(events(box)) == ["ended"] * 16 + ["started"] * 16
    assert sum(path.stat().st_size for path in log.iterdir()) < LIMIT + 10000
    assert "oldest" not in (log / "previous").read_text()


@chooses_its_level
@sees_blocks
def test_a_flood_is_counted(box):
    box.sh("mkdir $ROOT/d{1..20}", "--yolo")
    box.sh("touch $ROOT/d{1..20}/{1..10}", "--explain=always")
    assert events(box).count("denied") == 50 and entries(box)[-1]["omitted"] > 0


@chooses_its_level
def test_a_line_that_was_cut_short_costs_no_other(box):
    box.run(["true"])
    with open(box.state / "log/current", "ab") as log:
        log.write(b'\0\0\xff{"version":1,"time":17,"project":"/cu')
    box.run(["true"])
    assert events(box) == ["started", "ended"] * 2


@chooses_its_level
def test_commands_run_where_it_cannot_be_written(box):
    box.run(["true"])
    assert box.host(f"ulimit -f 0; {box.command_line('echo ran')}") == "ran\n"
    mount_for_stile(box, "-t", "tmpfs", "-o", "nr_inodes=1", "full", str(box.state / "log"))
    result = box.run(["echo", "ran"])
    assert (output(result), result.stderr) == ("ran\n", "")


@chooses_its_level
def test_it_is_no_litter(box):
    output(box.run(["true"], WRITE, env={"XDG_STATE_HOME": box.work / "state"}))
    assert not (box.work / "state").exists()


@chooses_its_level
def test_a_secret_is_masked_in_a_host_name_and_if_a_setting_gives_it(box):
    script = "touch $SIBLING/$MY_TOKEN || getent hosts $MY_TOKEN.test"
    setting = "shell_environment_policy.set.MY_TOKEN=HunTer2x"
    box.sh(script, "--explain=always", "--allow-domain=a.test", "-c", setting)
    targets = {entry.get("target") for entry in entries(box)}
    assert {f"{box.sibling}/***", "***.test"} <= targets
    assert "hunter2x" not in (box.state / "log/current").read_text().lower()


def test_a_missing_state_folder_in_tmp_is_made_and_protected(box):
    box.env["XDG_STATE_HOME"] = box.tmp / "state"
    assert not box.can_write(box.tmp / "state/stile/log/current")
    assert events(box) == ["started", "ended"]
    output(box.sh('echo kept > "$XDG_CACHE_HOME/new"'))
    assert output(box.sh('cat "$XDG_CACHE_HOME/new"')) == "kept\n"
