"""stile execpolicy check, whose output is Codex's."""

import json

import pytest

from harness import output, put
from levels import chooses_its_level

pytestmark = chooses_its_level


@pytest.fixture
def check(box):
    put(box.work / "a", 'prefix_rule(["git"])\nprefix_rule(["/opt/git", "log"], "forbidden")\n')
    put(box.work / "b", 'prefix_rule(["git", ["push", "log"]], "prompt", justification="why")\n')
    return lambda *words: box.cli("execpolicy", "check", "-r", "a", "--rules=b", *words)


def test_every_match_is_listed_and_the_strictest_decides(check):
    text = output(check("git", "push", "--pretty"))
    assert text == (
        '{"matchedRules":[{"prefixRuleMatch":{"matchedPrefix":["git"],"decision":"allow"}},'
        '{"prefixRuleMatch":{"matchedPrefix":["git","push"],"decision":"prompt",'
        '"justification":"why"}}],"decision":"prompt"}\n'
    )
    indented = json.dumps(json.loads(text), indent=2) + "\n"
    assert output(check("--pretty", "--", "git", "push")) == indented
    assert output(check("sh", "-c", "git push")) == '{"matchedRules":[]}\n'


def test_a_path_matches_by_name_only_on_request(box, check):
    def matches(*words):
        return [
            each["prefixRuleMatch"] for each in json.loads(output(check(*words)))["matchedRules"]
        ]

    resolve = "--resolve-host-executables"
    assert matches("./git") == []
    assert matches(resolve, "x/../git")[0]["resolvedProgram"] == str(box.work / "git")
    assert [each["decision"] for each in matches(resolve, "/opt/git", "log")] == ["forbidden"]
    put(box.work / "b", 'host_executable("git", ["/usr/bin/git"])')
    assert matches(resolve, "/usr/bin/git") and not matches(resolve, "./git")


def test_bad_input_is_named(box, check):
    put(box.work / "broken", "\ndef allow(): pass\n")
    for result, status, words in [
        (check("-r", "broken", "ls"), 1, "broken:2: "),
        (check("-r", "missing", "ls"), 1, "missing"),
        (check(), 2, "missing command"),
        (box.cli("execpolicy", "check", "ls"), 2, "--rules"),
        (box.cli("execpolicy"), 2, "execpolicy check"),
    ]:
        assert (result.returncode, result.stdout) == (status, "") and words in result.stderr
