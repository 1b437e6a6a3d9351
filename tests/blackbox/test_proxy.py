"""The proxy's protocols, which are the same at every level, and real clients."""

import hashlib
import io
import json
import tarfile
import zipfile

import pytest

from clients import A_TEST, curl, program, python
from configuration import profile, user_file
from harness import BARE, needs, output, put
from internet import PRIVATE
from levels import chooses_its_level, not_at

pytestmark = [
    chooses_its_level,
    needs("curl", "openssl", "nsenter"),
    pytest.mark.usefixtures("internet"),
]
BOTH = (*A_TEST, "--allow-domain", "b.test")


def answers(box, *requests, opening="proxy()", flags=A_TEST):
    """Each is sent on a connection of its own."""
    code = f"print(__import__('json').dumps([exchange({opening}, each) for each in {requests}]))"
    return json.loads(python(box, code, *flags))


def test_each_request_of_a_connection_is_judged(box, internet):
    hosts = ["a.test", "a.test", "b.test", "c.test", "a.test"]
    requests = "".join(f"GET http://{host}/{i} HTTP/1.1\r\n\r\n" for i, host in enumerate(hosts))
    (answer,) = answers(box, requests.encode(), flags=BOTH)
    assert answer.index("a.test/1") < answer.index("b.test/2") < answer.index("403 stile blocked")
    first, second, third = (entry["port"] for entry in internet.seen("method"))
    assert first == second != third


@pytest.mark.parametrize("way", ["", "-p", "-H 'Transfer-Encoding: chunked'"])
def test_bodies_pass_whole_in_both_directions(box, internet, way):
    data = bytes(range(251)) * 40000
    (box.work / "data").write_bytes(data)
    put(internet.files / "data").write_bytes(data)
    digest = hashlib.sha1(data).hexdigest()
    sent = curl(box, f"{way} --data-binary @data http://a.test/1 http://a.test/2", *A_TEST)
    assert sent == f"POST a.test/1 {digest}\nPOST a.test/2 {digest}\n"
    assert curl(box, "http://a.test/data | sha1sum", *A_TEST).startswith(digest)


def test_only_an_agreed_upgrade_ends_the_checks(box):
    head = "GET http://a.test/ HTTP/1.1\r\nUpgrade: {}\r\n\r\nGET http://c.test/ HTTP/1.1\r\n\r\n"
    earlier = "GET http://a.test/ HTTP/1.1\r\n\r\n"
    agreed, declined = answers(box, *((earlier + head.format(to)).encode() for to in ("echo", "x")))
    assert agreed.endswith("Upgrade: echo\r\n\r\nGET http://c.test/ HTTP/1.1\r\n\r\n")
    assert "403 stile blocked c.test" in declined


def test_a_host_field_cannot_name_another_site(box, internet):
    for way in ("", "-p", '-x "$ALL_PROXY"'):
        assert "host-mismatch" in curl(box, f"{way} -H 'Host: b.test' http://a.test/", *BOTH)
        assert curl(box, f"{way} -H 'Host: A.test.' http://a.test/", *BOTH) == "GET A.test./\n"
    code = """
        peer = tunnel("a.test:80")
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in b"GET / HTTP/1.1\\r\\nHost: a.test\\r\\n\\r\\n":
            peer.send(bytes([byte]))
        until(peer, b"a.test/\\n")
        print(exchange(peer, b"GET / HTTP/1.1\\r\\nHost: b.test\\r\\n\\r\\n"))"""
    assert "403" in python(box, code, *A_TEST)
    assert "b.test" not in [entry["fields"]["host"] for entry in internet.seen("method")]


def test_a_hello_cannot_name_another_site(box):
    assert "GET" not in curl(box, "--connect-to b.test:443:a.test:443 https://b.test/", *BOTH)
    assert curl(box, "--connect-to a.test:443:a.test:443 https://a.test/", *BOTH) == "GET a.test/\n"


def test_no_lax_spelling_takes_a_request_past_the_check(box):
    rest = b"Host: b.test\r\n\r\n"
    code = f"""
        for start in (b"GET /\\r\\n", b"GET" + b" " * 70000 + b"/ HTTP/1.1\\r\\n"):
            print(exchange(tunnel("a.test:7"), start + {rest}).split()[1])
        request = b"GET http://b.test#@a.test/ HTTP/1.1\\r\\n\\r\\n"
        print(exchange(tunnel("a.test:7"), request).split()[1])"""
    assert python(box, code, *A_TEST).split() == ["400", "431", "400"]


@pytest.mark.parametrize("version", [b"\3\1", b"\0\0"])
def test_a_hello_is_checked_in_records_of_any_size_and_version(box, version):
    code = f"""
        for name in ("a.test", "b.test"):
            out = ssl.MemoryBIO()
            client = ssl.create_default_context().wrap_bio(ssl.MemoryBIO(), out, False, name)
            try:
                client.do_handshake()
            except ssl.SSLWantReadError:
                hello = out.read()[5:]
            for size in (1, 200):
                parts = [hello[i : i + size] for i in range(0, len(hello), size)]
                data = b"".join(b"\\x16" + {version} + bytes([0, len(p)]) + p for p in parts)
                peer = tunnel("a.test:7")
                peer.sendall(data[:3])
                peer.sendall(data[3:])
                try:
                    print(exchange(peer, b"") == data.decode("latin-1"))
                except OSError:
                    print(False)"""
    assert python(box, code, *BOTH).split() == ["True", "True", "False", "False"]


def test_limited_mode_only_reads(box, internet):
    user_file(box, profile("") + '[permissions.p.network]\nenabled = true\nmode = "limited"')
    for method in ("GET", "OPTIONS"):
        assert curl(box, f"-X {method} http://a.test/", *A_TEST) == f"{method} a.test/\n"
    assert "200 OK" in curl(box, "-I http://a.test/", *A_TEST)
    for change in ("-d x", "-X DELETE", "-X get", "-X GET -d x", "-H 'Upgrade: echo'"):
        assert "blocked-by-method-policy" in curl(box, f"{change} http://a.test/", *A_TEST)
    assert "limited mode opens no tunnel" in curl(box, "-i https://a.test/", *A_TEST)
    for direct in ("-d x http://a.test/", "https://a.test/"):
        curl(box, f"--noproxy '*' {direct}", *A_TEST)
    assert [entry["method"] for entry in internet.seen("method")] == ["GET", "OPTIONS", "HEAD"]


def test_the_callers_own_proxy_is_used_and_its_password_is_not_shown(box, internet):
    box.env["all_proxy"] = "http://me:p%40ss@corporate.test:3128"
    assert curl(box, "http://a.test/x", *A_TEST) == "by proxy\n"
    assert curl(box, "-k https://void.test/", "--allow-domain=void.test") == "GET void.test/\n"
    socks = {"https_proxy": f"socks5h://me:p%40ss@{PRIVATE}:3128"}
    assert curl(box, "https://a.test/", *A_TEST, env=socks) == "GET a.test/\n"
    assert curl(box, "http://a.test/", *A_TEST, env={"NO_PROXY": "x, .test"}) == "GET a.test/\n"
    assert "blocked" in curl(box, "http://private.test/", "--allow-domain=private.test")
    assert "blocked" in curl(box, "http://b.test/", *A_TEST)
    assert "unusable" in curl(box, "http://a.test/", *A_TEST, env={"http_proxy": "https://a.test"})
    assert internet.seen("proxied") == [
        {"proxied": each, "login": "me:p@ss"}
        for each in ("GET http://a.test/x", "CONNECT void.test:443", "SOCKS a.test:443")
    ]
    assert "p%40ss" not in output(box.run(["env"], *A_TEST))


def test_the_command_never_talks_to_the_callers_proxy_itself(box, internet):
    box.env["http_proxy"] = f"http://me:secret@{PRIVATE}:3128"
    upgrade = b"GET http://a.test/ HTTP/1.1\r\nUpgrade: echo\r\n\r\nafter"
    trace = b"TRACE http://a.test/ HTTP/1.1\r\nMax-Forwards: 0\r\n\r\n"
    upgraded, traced = answers(box, upgrade, trace)
    assert upgraded.endswith("Upgrade: echo\r\n\r\nafter")
    assert traced.endswith("by proxy\n")


def test_hanging_look_ups_do_not_get_a_private_name_past_the_check(box, internet):
    box.env["https_proxy"] = f"http://{PRIVATE}:3128"
    code = """
        waiting = [proxy() for _ in range(int(sys.argv[1]))]
        for i, peer in enumerate(waiting):
            peer.sendall(f"CONNECT {i}.silent.test:7 HTTP/1.1\\r\\n\\r\\n".encode())
        exchange(proxy(), b"\\0\\r\\n")
        print(exchange(proxy(), b"CONNECT private.test:7 HTTP/1.1\\r\\n\\r\\n").split()[1])"""
    for count, status in (("50", "403\n"), ("1100", "502\n")):
        assert output(box.run([*program(code), count], "--allow-domain=*.test")) == status


def test_a_client_may_look_a_name_up_and_give_the_proxy_its_stand_in(box):
    code = """
        address = socket.gethostbyname("a.test")
        print(exchange(tunnel(f"{address}:80"), b"GET / HTTP/1.1\\r\\nHost: a.test\\r\\n\\r\\n"))"""
    assert "GET a.test/" in python(box, code, *A_TEST, "--level=full")


def test_the_resolver_takes_only_whole_queries_with_one_question(box):
    code = """
        question = b"\\1a\\4test\\0\\0\\1\\0\\1"
        peer = socket.socket(type=socket.SOCK_DGRAM)
        peer.connect((open("/etc/resolv.conf").read().split()[1], 53))
        for size in range(12 + len(question)):
            peer.send((bytes([0, 4, 0, 0, 0, 1, *[0] * 6]) + question)[:size])
        for count in (0, 2, 1):
            peer.send(bytes([0, count, 1, 0, 0, count, *[0] * 6]) + question * count)
        print(peer.recv(512)[1])"""
    assert python(box, code, *A_TEST, "--level=full") == "1\n"


def test_bad_requests_are_refused(box, internet):
    start = b"POST http://a.test/ HTTP/1.1\r\n"
    malformed = [
        b"\0\1\2\r\n\r\n",
        b"GET http://a.test\0.b.test/ HTTP/1.1\r\n\r\n",
        b"GET http://a.test\x1b/ HTTP/1.1\r\n\r\n",
        b"GET / HTTP/1.1\r\nHost: a.test\r\n\r\n",
        b"CONNECT a.test:99999 HTTP/1.1\r\n\r\n",
        start + b"Host: a.test\r\nHost: b.test\r\n\r\n",
        start + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
        start + b"A: b\nHost: b.test\r\n\r\n",
        start,
    ]
    statuses = [each.split()[1] for each in answers(box, *malformed, start + b"A: " + b"x" * 70000)]
    assert statuses == ["400"] * len(malformed) + ["431"]
    socks = [b"\5\1\0\5\1\0\3\x08a.test\0x\0\x50", b"\5\1\0\5\3\0\1" + bytes(6), b"\5\1\2"]
    assert [each[:4] for each in answers(box, *socks)] == ["\5\0\5\1", "\5\0\5\7", "\5\xff"]
    assert not internet.seen("method")
    assert "no address" in curl(box, "http://void.test/", "--allow-domain=void.test")
    assert "no connection" in curl(box, "http://a.test:81/", *A_TEST)


def test_slow_clients_and_floods_hold_nobody_up(box):
    code = """
        echo = tunnel("a.test:7")
        slow = [proxy() for _ in range(58)]
        slow[0].sendall(b"GET http://a.te")
        slow += [proxy()]
        print(rest(proxy()).split()[1], exchange(echo, b"alive\\n").strip())
        print({rest(peer).split()[1] for peer in slow})
        print(exchange(tunnel("a.test:7"), b"again"))"""
    words = box.argv(program(code), *A_TEST)
    result = box.execute(["prlimit", "--nofile=304", *words])
    assert output(result) == "b'503' alive\n{b'408'}\nagain\n"


def test_a_look_up_that_hangs_holds_up_neither_others_nor_the_end(box, internet):
    code = """
        waiting = proxy()
        waiting.sendall(b"CONNECT silent.test:7 HTTP/1.1\\r\\n\\r\\n")
        print(exchange(tunnel("a.test:7"), b"alive"))"""
    assert python(box, code, "--allow-domain=*.test") == "alive\n"
    assert {entry["query"] for entry in internet.seen("query")} == {"silent.test", "a.test"}


@needs("git")
def test_git(box, internet):
    served = internet.files / "repository"
    box.host(f"git clone -q --bare . {served} && git -C {served} update-server-info")
    script = "GIT_SSL_CAINFO=$CA git clone -q https://a.test/repository copy && cat copy/file"
    assert "403" in box.sh(script, "--allow-domain=b.test").stderr
    assert output(box.sh(script, *A_TEST)) == "original\n"


@needs("npm")
def test_npm(box, internet):
    package = {"name": "tiny", "version": "1.0.0"}
    release = package | {"dist": {"tarball": "https://a.test/tiny.tgz"}}
    index = {"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
    put(internet.files / "tiny", json.dumps(index))
    with tarfile.open(internet.files / "tiny.tgz", "w:gz") as archive:
        archive.add(put(box.root / "package.json", json.dumps(package)), "package/package.json")
    script = "npm install --no-audit --cafile $CA --registry https://a.test --prefix . tiny"
    output(box.sh(script, *A_TEST))
    assert (box.work / "node_modules/tiny/package.json").is_file()


def test_pip(box, internet):
    if box.sh("python3 -m pip --version", BARE).returncode:
        pytest.skip("needs pip")
    name, content = "tiny-1.0-py3-none-any.whl", io.BytesIO()
    with zipfile.ZipFile(content, "w") as wheel:
        wheel.writestr("tiny.py", "")
        wheel.writestr(
            "tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0"
        )
        wheel.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("tiny-1.0.dist-info/RECORD", "")
    put(internet.files / name).write_bytes(content.getvalue())
    put(internet.files / "simple/tiny", f'<!DOCTYPE html><a href="/{name}">{name}</a>')
    script = "python3 -m pip --isolated install --cert $CA -i https://a.test/simple -t out tiny"
    output(box.sh(script, *A_TEST))
    assert (box.work / "out/tiny.py").is_file()


@needs("node")
@not_at("gate", "an old node's fetch, which ignores the variables, has no way out")
def test_nodes_fetch(box):
    code = "fetch('https://a.test/').then(r => r.text()).then(t => process.stdout.write(t))"
    result = box.run(["node", "-e", code], *A_TEST, env={"NODE_EXTRA_CA_CERTS": box.env["CA"]})
    assert output(result) == "GET a.test/\n"


@needs("javac", "keytool")
@pytest.mark.parametrize("level", ["full", "gate"])
def test_java(box, level):
    put(
        box.work / "Get.java",
        "class Get { public static void main(String[] words) throws Exception {"
        'new java.net.URL("https://a.test/").openStream().transferTo(System.out); } }',
    )
    box.host("keytool -importcert -noprompt -file $CA -keystore trust -storepass secret")
    trust = "-Djavax.net.ssl.trustStore=trust -Djavax.net.ssl.trustStorePassword=secret"
    assert output(box.sh(f"java {trust} Get.java", *A_TEST, "--level", level)) == "GET a.test/\n"
