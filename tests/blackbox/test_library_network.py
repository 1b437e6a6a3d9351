"""libstile and saved grants, where they meet the proxy."""

import pytest

from clients import A_TEST, curl
from configuration import user_file
from harness import needs, output
from hosting import answer_once, start_host
from levels import chooses_its_level, root_of_everything, sees_blocks

pytestmark = [needs("curl", "openssl", "nsenter"), pytest.mark.usefixtures("internet")]
FETCH = "curl -sf http://{}/"


def test_commands_on_one_loopback_each_have_their_network(box):
    host = start_host(box)
    host.value("shared = loopback(); runs = {}")
    for name in ("a.test", "b.test"):
        fetches = "; ".join(map(FETCH.format, ("a.test", "b.test", "localhost:8080")))
        script = f"echo; read; {fetches}; echo; cat"
        policy = f"load('--allow-domain', {name!r}, '--allow-port', '8080')"
        host.value(f"r = runs[{name!r}] = Run({policy}, {script!r}, loopback=shared)")
        host.value("r.output.readline()")
    # The second still works once the first has gone.
    for name in ("a.test", "b.test"):
        text = host.value(f"r = runs[{name!r}]; r.input.write('\\n'); r.finish()")[1]
        assert text == f"GET {name}/\nGET localhost:8080/\n\n"
    assert host.value(f"run(load(), {FETCH.format('localhost:8080')!r}, loopback=shared)")[1] == ""


@chooses_its_level
@sees_blocks
@pytest.mark.parametrize(
    "target, neighbour, word",
    [("b.test", "six.test", "b.test"), ("localhost:8080", "localhost:80", "8080")],
)
def test_a_domain_or_a_port_can_be_saved(box, target, neighbour, word):
    script = f"curl -sf --noproxy '' http://{target}/"
    assert answer_once(box, script, "ALWAYS", *A_TEST)[1] == 0
    assert curl(box, f"http://{target}/") == f"GET {target}/\n"
    assert "GET" not in curl(box, f"http://{neighbour}/")
    output(box.cli("grants", "revoke", word))
    assert "GET" not in curl(box, f"http://{target}/")


@root_of_everything
def test_a_denied_domain_holds_after_leaving_the_sandbox(box):
    leave = f"run(load(), {FETCH.format('b.test')!r}, flags=LEAVE)[1]"
    host = start_host(box)
    assert host.value(leave) == "GET b.test/\n"
    user_file(box, '[features.network_proxy.domains]\n"b.test" = "deny"\n')
    assert host.value(leave) == ""
