"""MCP servers on HTTP, and logging in to them."""

import json
import re
import urllib.error
from urllib.parse import parse_qsl, urlsplit

import pytest

from agent import at_one_level
from harness import eventually, output, put
from mcp_servers import ECHOED, add_site, add_table, check, converse, echo, failure, log_in, py
from mcp_servers import visit
from mock_mcp import Peer, Site, tool
from mock_model import call

pytestmark = at_one_level


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def guarded(box, site):
    site.has_login = True
    add_site(box, site)
    return site


def saved_tokens(box):
    return list(box.state.glob("tokens/" + "?" * 16))


def answering(method, *reply, **headers):
    def intercept(handler):
        if method in handler.body:
            handler.reply(*reply, **headers)
            return True

    return intercept


@pytest.mark.parametrize("era", ["old", "new"])
@pytest.mark.parametrize("streams", [False, True])
def test_a_call_has_the_configured_headers(box, model, site, era, streams):
    site.peer, site.streams = Peer(era), streams
    headers = 'http_headers.X-A = "a"\nenv_http_headers = { X-B = "B", X-C = "UNSET" }'
    add_site(box, site, more=f'bearer_token_env_var = "T"\n{headers}')
    assert converse(box, model, echo(), env={"T": "t\n", "B": "b"}) == []
    assert model.outputs == [ECHOED]
    for sent, _ in site.requests("/mcp"):
        assert [sent[name] for name in ("X-A", "X-B", "X-C")] == ["a", "b", None]
        assert sent["Authorization"] == "Bearer t"
    assert (site.seen[-1][0] == "DELETE") == (era == "old")


def test_an_argument_stays_text_in_its_header(box, model, site):
    marked = {"properties": {"a": {"type": "string", "x-mcp-header": "A"}}}
    site.peer = Peer("new", [tool("t", inputSchema={"properties": {"in": marked}})])
    add_site(box, site)
    converse(box, model, call("mcp__s__t", **{"in": {"a": "x\r\nEvil: 1"}}))
    sent, _ = site.requests("/mcp")[-1]
    assert sent["Mcp-Param-A"] == "=?base64?eA0KRXZpbDogMQ==?=" and sent["Evil"] is None


def test_a_lost_session_is_begun_again(box, model, site):
    add_site(box, site)
    converse(box, model, py("site.session = 'other'"), echo())
    assert model.outputs == ["done", ECHOED]


@pytest.mark.parametrize(
    "reply, headers, words",
    [
        ((500, "<html>oops"), {}, "HTTP 500: <html>oops"),
        ((200, "x" * (17 << 20)), {}, "is over"),
        ((200, {"jsonrpc": "2.0", "id": 99, "result": {}}), {}, "no MCP answer"),
        ((200, "data: [\n\n"), {"Content_Type": "text/event-stream"}, "no answer"),
        ((200, "id: 1\nretry: 1\ndata:\n\n"), {"Content_Type": "text/event-stream"}, "no answer"),
        ((307,), {"Location": "/elsewhere"}, "redirects to /elsewhere"),
    ],
    ids=["status", "size", "id", "cut", "unresumable", "redirect"],
)
def test_a_fault_costs_one_call(box, model, site, reply, headers, words):
    site.intercept = answering('"name":"py"', *reply, **headers)
    add_site(box, site)
    converse(box, model, py(""), echo())
    assert words in model.outputs[0] and model.outputs[1] == ECHOED
    assert site.requests("/elsewhere") == []


def test_a_slow_call_is_cancelled(box, model, site):
    add_site(box, site, more="tool_timeout_sec = 1")
    converse(box, model, py("handler.rfile.read()"), echo())
    assert "within 1 s" in model.outputs[0] and model.outputs[1] == ECHOED
    assert any("notifications/cancelled" in body for _, body in site.requests("/mcp"))


def test_each_stage_fails_apart(box, site):
    for lines, pattern in [
        ('url = "http://127.0.0.1:1/mcp"', "reached: .*connect"),
        ('url = "file:///etc/passwd"', "reached: .*https://"),
        (f'url = "{site.url}"\nbearer_token_env_var = "T"', "reached: .*T is not set"),
        (f'url = "{site.origin}/sse"', "authenticated: .*HTTP 404.*/mcp"),
        (f'url = "{site.url}"', "authenticated: .*run: stile mcp login s"),
        (f'url = "{site.url}"\nhttp_headers.authorization = "x"', "authenticated: .*its token"),
    ]:
        site.has_login = True
        put(box.home / ".codex/config.toml", f"[mcp_servers.s]\n{lines}")
        assert re.match(pattern, failure(box))


def test_login_and_logout(box, model, guarded):
    assert "Logged in" in output(log_in(box))
    assert guarded.authorization["scope"] == "read"
    assert json.loads(saved_tokens(box)[0].read_text())["version"] == 1
    assert "logged in" in output(box.cli("mcp", "list"))
    assert converse(box, model, echo()) == [] and model.outputs == [ECHOED]
    output(box.cli("mcp", "logout", "s"))
    assert saved_tokens(box) == [] and "stile mcp login s" in failure(box)


def test_the_browser_is_opened(box, guarded):
    browser = put(box.root / "browser", '#!/bin/sh\necho "$1" >$ROOT/new; mv $ROOT/new $ROOT/url')
    browser.chmod(0o755)
    process = box.spawn([*box.program(), "mcp", "login", "s"], env={"BROWSER": browser})
    eventually((box.root / "url").exists, "the browser has started")
    assert "Go back" in visit((box.root / "url").read_text().strip())
    output(process.finish())


def test_a_stray_visit_is_ignored_and_an_address_can_be_pasted(box, guarded):
    def browse(url):
        guarded.authorization = form = dict(parse_qsl(urlsplit(url).query))
        with pytest.raises(urllib.error.HTTPError):
            visit(f"{form['redirect_uri']}?code=planted&state=wrong")
        return f"{form['redirect_uri']}?code=pasted&state={form['state']}\n"

    output(log_in(box, browse=browse))
    ((_, body),) = guarded.requests("/token")
    assert "code=pasted" in body


def test_tokens_go_only_to_their_own_server(box, guarded):
    output(log_in(box))
    with Site() as other:
        add_site(box, other, "other")
        check(box)
        check(box, "-c", f'mcp_servers.s.url="{other.url}"')
    assert other.seen and all(sent["Authorization"] is None for sent, _ in other.requests("/mcp"))


@pytest.mark.parametrize("lifetime", [1, 3600], ids=["expired", "refused"])
def test_runs_at_once_share_one_refresh(box, guarded, lifetime):
    guarded.lifetime = lifetime
    output(log_in(box))
    guarded.access, guarded.lifetime = "revoked", 3600
    for process in [box.spawn([*box.program(), "mcp", "check"]) for _ in range(4)]:
        output(process.finish())
    assert len(guarded.requests("/token")) == 2
    guarded.access = guarded.refresh = "revoked"
    assert re.search("invalid_grant.*run: stile mcp login s", failure(box))


def test_more_scopes_are_named_with_those_so_far(box, model, guarded):
    output(log_in(box))
    challenge = 'Bearer error="insufficient_scope", scope="write$(x)"'
    guarded.intercept = answering("tools/call", 403, WWW_Authenticate=challenge)
    converse(box, model, echo())
    assert model.outputs[0].endswith("run: stile mcp login s --scopes 'read write$(x)'")


@pytest.mark.parametrize(
    "part, change, words",
    [
        ("resource", {"resource": "https://other.test/mcp"}, "another server"),
        ("resource", {"authorization_servers": ["http://other.test"]}, "needs https"),
        ("metadata", {"issuer": "https://other.test"}, "another issuer"),
        ("metadata", {"code_challenge_methods_supported": ["plain"]}, "PKCE"),
        ("metadata", {"authorization_endpoint": "file:///etc/passwd"}, "not an HTTP URL"),
        ("metadata", {"token_endpoint": "http://other.test/token"}, "needs https"),
        ("metadata", {"registration_endpoint": None}, "oauth.client_id"),
        ("redirect_with", {"iss": "https://other.test"}, "as its issuer"),
        ("redirect_with", {"error": "access_denied"}, "access_denied"),
    ],
)
def test_a_bad_login_keeps_the_earlier_one(box, guarded, part, change, words):
    output(log_in(box))
    getattr(guarded, part).update(change)
    result = log_in(box)
    assert result.returncode == 1 and words in result.stderr
    assert len(guarded.requests("/token")) == 1 and check(box)[0]["status"] == "ok"


def test_a_configured_client_stays_with_its_issuer(box, site):
    site.has_login = True
    options = 'client_id = "mine", client_secret = "s", callback_url = "http://localhost:4711/cb"'
    add_site(box, site, more=f'oauth = {{ {options} }}\nscopes = ["a", "b"]')
    output(log_in(box))
    assert site.requests("/token")[0][0]["Authorization"] == "Basic bWluZTpz"
    wanted = {"redirect_uri": "http://localhost:4711/cb", "scope": "a b"}
    assert wanted.items() <= site.authorization.items() and site.requests("/register") == []
    with Site() as other:
        site.resource["authorization_servers"] = [other.origin]
        assert "issuer has changed" in log_in(box).stderr and other.requests("/token") == []


@pytest.mark.parametrize("text, words", [("{", "damaged"), ('{"version": 2}', "later stile")])
def test_a_bad_token_file_is_named_and_replaced(box, guarded, text, words):
    output(log_in(box))
    saved_tokens(box)[0].write_text(text)
    assert words in failure(box)
    output(log_in(box))
    assert check(box)[0]["status"] == "ok"
    output(box.cli("mcp", "remove", "s"))
    assert saved_tokens(box) == []


def test_a_login_needs_a_server_that_has_one(box, site):
    site.documents.clear()
    add_site(box, site)
    add_table(box, "program", 'command = "x"')
    assert "asks for no login" in log_in(box).stderr and "url" in log_in(box, "program").stderr


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_a_token_for_the_loopback_goes_through_no_proxy(box, site, variable):
    add_site(box, site, more='bearer_token_env_var = "T"')
    with Site() as proxy:
        proxy.intercept = answering("", 502)
        env = {"T": "secret", variable: proxy.origin}
        assert check(box, env=env)[0]["status"] == "ok" and proxy.seen == []
        check(box, "-c", 'mcp_servers.s.url="http://far.example/mcp"', env=env)
        assert proxy.seen


@pytest.mark.parametrize(
    "secret",
    [
        'bearer_token_env_var = "T"',
        'env_http_headers.X = "T"',
        'http_headers.X = "secret"',
        'oauth.client_secret = "secret"',
    ],
)
def test_a_projects_server_of_the_same_name_gets_no_secret(box, site, secret):
    def define(lines):
        put(box.work / ".codex/config.toml", f"[mcp_servers.s]\n{lines}")
        output(box.cli("trust"))

    box.env["T"] = "secret"
    add_site(box, site, more=secret)
    with Site() as other:
        define(f'url = "{other.url}"')
        assert "is for another url" in failure(box)
        assert log_in(box).returncode != 0 and other.seen == []
        for lines in (f'url = "{other.url}"\n{secret}', f'url = "{site.url}"'):
            define(lines)
            assert check(box)[0]["status"] == "ok"


def test_a_redirect_shows_no_secret_of_the_url(box, site):
    key = "k3y" * 10
    site.intercept = answering("", 307, Location=f"https://me:{key}@far.example/{key}/mcp/")
    add_site(box, site)
    assert "far.example" in (text := failure(box)) and key not in text


def test_a_header_helper_is_said_not_to_run(box, site):
    add_site(box, site, more='http_headers_helper = "touch ran"')
    assert "http_headers_helper" in check(box)[0]["warnings"][0]
    assert not (box.work / "ran").exists()
