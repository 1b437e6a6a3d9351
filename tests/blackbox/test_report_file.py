"""--report: its format, its bounds, and that the command can't get at it."""

import json
import os

import pytest

from harness import assert_refused, output, put
from levels import sees_blocks
from reports import denials, read_report, reported


@sees_blocks
def test_a_denial_has_its_resolved_target_its_rule_and_its_remedy(box):
    (box.work / "link").symlink_to(box.sibling)
    denial, end = (e for e in reported(box, "mkdir link/new; true")[1] if not e.get("noise"))
    assert "blocked mkdir" in denial.pop("message")
    assert denial == {
        "version": 1,
        "event": "denied",
        "operation": "write",
        "target": str(box.sibling / "new"),
        "program": "mkdir",
        "rule": "read / (workspace-write)",
        "origin": "workspace-write",
        "remedy": ["--add-dir", str(box.sibling)],
    }
    assert end == {"version": 1, "event": "ended", "status": 1}


@sees_blocks
def test_a_flood_is_counted_and_hides_no_other_step(box):
    script = "exec 2>/dev/null; mkdir $SIBLING/{1..3000} || mkdir ~/.last || mkdir ~/{1..3000}"
    result, events = reported(box, script)
    listed = denials(events)
    omitted = sum(e["count"] for e in events if e["event"] == "omitted" and not e.get("noise"))
    assert len(listed) < 400 and len(listed) + omitted == 6001
    assert str(box.home / ".last") in [event["target"] for event in listed]
    assert "2999 more under" in result.stderr and len(result.stderr.splitlines()) < 30


@pytest.mark.parametrize("folder", ["work", "tmp"])
def test_the_command_can_not_change_the_report(box, folder):
    report = getattr(box, folder) / "report"
    script = f"""for path in {report} /proc/[0-9]*/fd/*; do
            [ $path = {report} -o $path -ef {report} ] && echo forged >>$path
        done
        mv {report} {report}.old; rm {report}; echo forged >{report}; echo fine >{report}.other"""
    output(box.run(["bash", "-c", script], "--report", report))
    assert read_report(report)[-1]["event"] == "ended" and os.path.exists(f"{report}.other")


def test_a_hard_link_from_an_earlier_run_does_not_reach_the_report(box):
    output(box.sh("ln file report"))
    output(box.sh("echo forged >>file", "--report", "report"))
    assert read_report(box.work / "report")[-1]["event"] == "ended"
    assert (box.work / "file").read_text() == "original\nforged\n"


def test_a_descriptor_for_the_report_is_not_passed_on(box):
    reader, writer = os.pipe()
    with open(reader) as lines:
        result = box.sh(f"echo x >&{writer}", f"--report=/dev/fd/{writer}", pass_fds=[writer])
        os.close(writer)
        assert result.returncode and [json.loads(line) for line in lines][-1]["event"] == "ended"


def test_only_the_users_own_symlinks_are_followed(box):
    output(box.sh("ln -s $SIBLING/file report; ln -s $SIBLING out"))
    for name in ("report", "out/file"):
        assert_refused(box.sh("true", "--report", name), "--report", "could have made")
    assert (box.sibling / "file").read_text() == "original\n"
    (box.home / "own").symlink_to(put(box.home / "real"))
    output(box.sh("true", "--report", box.home / "own"))
    assert read_report(box.home / "real")[-1]["status"] == 0


def test_a_report_that_fails_is_no_secret(box):
    assert_refused(box.sh("echo ran", "--report", "absent/report"), "--report", "No such file")
    result = box.sh("echo ran", "--report", "/dev/full")
    assert output(result) == "ran\n" and "incomplete: No space left" in result.stderr
    assert reported(box, "true", "--add-dir", "absent")[1][-1]["event"] == "failed"


def test_wrong_settings_leave_no_report_of_an_earlier_run(box):
    assert reported(box, "true")[1][-1]["event"] == "ended"
    result, (event,) = reported(box, "true", "-c", "sandbox_mode=3")
    assert_refused(result, "sandbox_mode")
    assert event["event"] == "failed" and "sandbox_mode" in event["message"]
    (box.work / "link").symlink_to(box.sibling / "file")
    assert_refused(box.sh("true", "--report", "link", "-c", "sandbox_mode=3"), "sandbox_mode")
    assert (box.sibling / "file").read_text() == "original\n"
