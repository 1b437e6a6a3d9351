"""The network by domain and port, at each level."""

import json
import shlex

import pytest

from clients import A_TEST, curl, program, python
from configuration import check, profile, user_file
from harness import BARE, assert_refused, eventually, needs, output
from hosting import start_host
from internet import PRIVATE, PUBLIC, PUBLIC_6
from levels import AT_GATE, SOCKET_HOSTS, not_at, only_at
from reports import Host, denials, reported

pytestmark = [needs("curl", "openssl", "nsenter"), pytest.mark.usefixtures("internet")]
has_resolver = not_at("gate", "only programs that use the proxy variables get out")
names_any_connect = not_at("walls", "only the proxy's blocks are seen")
WAYS = ["http://{}/", "-p http://{}/", "https://{}/", '-x "$ALL_PROXY" https://{}/']


@pytest.mark.parametrize("lacks", SOCKET_HOSTS.values(), ids=SOCKET_HOSTS)
def test_only_the_allowed_name_is_reached_or_even_looked_up(box, internet, lacks):
    box.lacks = lacks
    for way in WAYS:
        assert curl(box, way.format("a.test"), *A_TEST) == "GET a.test/\n"
        assert "GET" not in curl(box, way.format("b.test"), *A_TEST)
    for target in ("b.test", PUBLIC, f"[{PUBLIC_6}]", "127.0.0.1"):
        assert "GET" not in curl(box, f"--noproxy '*' http://{target}/", *A_TEST)
    assert {entry["query"] for entry in internet.seen("query")} == {"a.test"}
    assert len(internet.seen("method")) == len(WAYS)


def test_private_addresses_have_to_be_named(box):
    everything = ("--allow-domain", "*")
    for host in ("six.test", "listed.test", f"[{PUBLIC_6}]"):
        assert curl(box, f"http://{host}/", *everything) == f"GET {host}/\n"
    spellings = [PRIVATE, "167772165", "0xa.0.0.5", f"[::ffff:{PRIVATE}]", "PRIVATE.test."]
    code = f"""for host in {spellings + ["local.test", "LOCALHOST.", "0", "[::1]"]}:
        request = f"GET http://{{host}}/ HTTP/1.1\\r\\n\\r\\n"
        print(exchange(proxy(), request.encode()).split()[1])"""
    assert python(box, code, *everything).split() == ["403"] * 9
    named = python(box, code, *everything, "--allow-domain", PRIVATE)
    assert named.split() == ["200"] * 5 + ["403"] * 4


@has_resolver
def test_programs_that_ignore_the_variables_reach_allowed_names(box, internet, landlock_abi):
    code = f"""
        own = socket.create_server(("", 8080))
        for host in ("a.test", "six.test", "listed.test", "{PRIVATE}"):
            assert until(socket.create_connection((host, 22)), b"\\n") == b"hello\\n"
            assert host in exchange(
                socket.create_connection((host, 8080)),
                f"GET / HTTP/1.1\\r\\nHost: {{host}}\\r\\n\\r\\n".encode())
        peer = socket.create_connection(("a.test", 7))
        peer.sendall(b"no line end")
        assert until(peer, b"end") == b"no line end"
        try:
            socket.getaddrinfo("secret.example", 80)
        except socket.gaierror:
            print("unknown")"""
    allowed = [f"--allow-domain={each}" for each in ("*.test", PRIVATE)]
    assert python(box, code, *allowed) == "unknown\n"
    assert {entry["query"] for entry in internet.seen("query")} == {"a.test", "six.test"}
    direct = "--noproxy '*' http://private.test/"
    assert curl(box, direct, *allowed) == "GET private.test/\n"
    assert "GET" not in curl(box, direct, allowed[0])


def test_own_loopback_works_beside_the_proxy(box):
    code = """
        import http.server, threading, urllib.request
        server = http.server.HTTPServer(("localhost", 0), http.server.SimpleHTTPRequestHandler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print(urllib.request.urlopen(f"http://localhost:{server.server_port}/file").read())"""
    for flags in (A_TEST, ("--allow-domain", "localhost")):
        assert python(box, code, *flags) == "b'original\\n'\n"


def test_one_port_of_the_hosts_loopback(box):
    for host in ("127.0.0.1", "localhost", "[::1]"):
        assert curl(box, f"http://{host}:8080/", "--allow-port=8080") == f"GET {host}:8080/\n"
    assert curl(box, "http://localhost/", "--allow-port=80") == "GET localhost/\n"
    assert "GET" not in curl(box, "http://localhost/", "--allow-port=8080")
    assert "GET" not in curl(box, f"http://{PUBLIC}:8080/", "--allow-port=8080")
    by_proxy = "--noproxy '' http://localhost:8080/"
    assert curl(box, by_proxy, "--allow-port=8080", *A_TEST) == "GET localhost:8080/\n"
    assert "--allow-port 8080" in curl(box, by_proxy, *A_TEST)


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
def test_a_published_server_is_reached_from_the_host(box, address):
    code = f"""
        server = socket.create_server(("{address}", 3000), family={10 if ":" in address else 2})
        print("up")
        server.accept()[0].sendall(b"x" * 3000000)"""
    fetch = 'print(len(rest(socket.create_connection(("localhost", 3000)))))'
    server = box.spawn(box.argv(program(code), "--publish=3000"))
    assert server.line() == "up"
    assert python(box, fetch, BARE) == "3000000\n"
    output(server.finish())


@not_at("gate", "the command's own listeners are on the host's loopback")
def test_a_port_that_is_taken_cannot_be_published(box):
    assert_refused(box.run(["echo", "ran"], "--publish=8080"), "--publish", "8080", "in use")


def test_what_was_sent_last_still_arrives(box, internet):
    python(
        box, 'socket.create_connection(("localhost", 9)).sendall(bytes(5000000))', "--allow-port=9"
    )
    assert eventually(lambda: internet.seen("sunk"), "it has arrived") == [{"sunk": 5000000}]


@only_at("gate")
def test_no_other_process_can_use_the_proxy(box):
    command = box.start('echo "$http_proxy"; read; curl -sS http://a.test/', *A_TEST)
    assert "GET" not in curl(box, f"-x {command.line()} http://a.test/", BARE)
    assert output(command.finish("\n")) == "GET a.test/\n"


@only_at("gate")
def test_connects_that_lead_nowhere_do_not_use_up_stiles_files(box):
    code = """
        server = socket.create_server(("127.0.0.1", 0))
        for _ in range(600):
            server.connect_ex(("127.0.0.1", int(os.environ["http_proxy"].split(":")[2])))
        print(exchange(tunnel("a.test:7"), b"alive"))"""
    words = box.argv(program(code), *A_TEST)
    assert output(box.execute(["prlimit", "--nofile=304", *words])) == "alive\n"


def test_a_block_says_why_and_its_remedy_works(box):
    result, events = reported(box, "curl -sS http://b.test/", *A_TEST)
    assert json.loads(result.stdout)["message"].endswith("--allow-domain b.test")
    (denial,) = denials(events)
    assert (denial["operation"], denial["target"]) == ("connect", "b.test:80")
    assert curl(box, "http://b.test/", *denial["remedy"]) == "GET b.test/\n"
    flags = ["--allow-domain", "private.test"]
    (denial,) = denials(reported(box, "curl -sS http://private.test/", *flags)[1])
    assert denial["remedy"] == ["--allow-domain", PRIVATE] and denial["warning"]
    assert curl(box, "http://private.test/", *flags, *denial["remedy"]) == "GET private.test/\n"


@has_resolver
def test_with_the_network_off_the_host_is_named_and_no_query_leaves(box, internet):
    result, events = reported(box, "curl -sS http://a.test/")
    assert (
        result.returncode
        and "allow it with: --allow-domain a.test" in denials(events)[0]["message"]
    )
    assert len(denials(events)) == 1 and not internet.seen("query")


@pytest.mark.parametrize("flags", [(), ("--allow-domain", "other.test")], ids=["off", "filtered"])
def test_a_connection_waits_for_the_answer(box, internet, flags):
    host = Host(box, "curl -sS https://a.test/; curl -s http://b.test/ >&2", "--ask", *flags)
    question = host.next()
    assert (question["target"], question["remedy"]) == ("a.test:443", list(A_TEST))
    assert not internet.seen("query")
    host.answer(question, "yes")
    assert host.next()["event"] == "granted"
    host.answer(host.next(), "no")
    assert [event["target"] for event in denials(host.rest())] == ["b.test:80"]
    assert host.process.finish().stdout == "GET a.test/\n"
    assert {entry["query"] for entry in internet.seen("query")} == {"a.test"}


def test_many_connections_wait_on_one_question(box):
    code = """
        peers = [proxy() for _ in range(500)]
        for peer in peers:
            peer.sendall(b"CONNECT a.test:7 HTTP/1.1\\r\\n\\r\\n")
        print("sent")
        print(sum(exchange(peer, b"echo").endswith("\\necho") for peer in peers))"""
    host = Host(box, shlex.join(program(code)), "--ask", "--allow-domain=b.test")
    assert host.process.line() == "sent"
    host.answer(host.next(), "yes")
    assert [event["event"] for event in host.rest()] == ["granted", "ended"]
    assert output(host.process.finish()) == "500\n"


@names_any_connect
def test_a_port_or_an_address_is_granted_live_and_saved(box, landlock_abi):
    for target, step in {
        "127.0.0.1:8080": "--allow-port 8080",
        PUBLIC: f"--allow-domain {PUBLIC}",
    }.items():
        host = Host(box, f"curl -sS http://{target}/", "--ask")
        question = host.next()
        assert shlex.join(question["remedy"]) == step
        host.answer(question, "always")
        assert not denials(host.rest())
        assert output(host.process.finish()) == f"GET {target}/\n"
        assert curl(box, f"http://{target}/") == f"GET {target}/\n"


def test_a_denied_name_is_never_asked_about(box):
    user_file(box, profile("") + '[permissions.p.network.domains]\n"b.test" = "deny"')
    host = Host(box, "curl -s http://b.test/", "--ask", "--allow-domain=*.test")
    events = [event for event in host.rest() if event["event"] in ("question", "denied")]
    assert [(event["event"], event["remedy"]) for event in events] == [("denied", [])]
    assert not check(box, "connect", "b.test", "--allow-domain=b.test")["allowed"]


def test_commands_that_share_a_loopback_have_a_proxy_each(box):
    direct = "" if AT_GATE else "--noproxy '*'"
    script = f"curl -sS http://a.test/; curl -sS {direct} http://a.test/; curl -sS localhost:8080"
    pages = ["GET a.test/\n", "GET a.test/\n", "GET localhost:8080/\n"]
    host = start_host(box)
    host.value("p = load('--allow-domain=a.test', '--allow-port=8080'); shared = loopback()")
    host.value(f"first = Run(p, {script + '; exec sleep 1000'!r}, loopback=shared)")
    assert [host.value("first.output.readline()") for _ in pages] == pages
    assert host.value(f"run(p, {script!r}, loopback=shared)") == [0, "".join(pages)]
    host.value("first.free()")


def test_a_thousand_connections_at_once(box):
    opening = 'tunnel("a.test:7")' if AT_GATE else 'socket.create_connection(("a.test", 7))'
    code = f"""
        peers = [{opening} if i % 2 else tunnel("a.test:7") for i in range(1000)]
        for number, peer in enumerate(peers):
            peer.sendall(b"%d\\n" % number)
        print(sum(until(peer, b"\\n") == b"%d\\n" % number for number, peer in enumerate(peers)))
        input()"""
    command = box.spawn(box.argv(program(code), *A_TEST))
    assert command.line() == "1000"
    status = dict(line.split(":", 1) for line in open(f"/proc/{command.pid}/status"))
    sanitized = "asan" in open(f"/proc/{command.pid}/maps").read()
    assert sanitized or int(status["VmHWM"].split()[0]) < 20 * 1000
    output(command.finish("\n"))
