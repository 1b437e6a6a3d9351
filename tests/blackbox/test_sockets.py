"""The command's own sockets work, and the host's are out of reach."""

import contextlib
import select
import socket

import pytest

from harness import BARE, NETWORK, OK, PATIENCE, READ_ONLY, REFUSED, WRITE, output

pytestmark = pytest.mark.usefixtures("landlock_abi")

SOCKETS = """
from socket import *
def serve(address, family=AF_UNIX, kind=SOCK_STREAM, backlog=8):
    server = socket(family, kind)
    server.bind(address)
    server.listen(backlog)
    return server
def dial(address, family=AF_UNIX, kind=SOCK_STREAM):
    client = socket(family, kind)
    client.connect(address)
    return client
def talk(server, client):
    client.sendall(b'hello')
    return server.accept()[0].recv(9).decode()
"""
networks = pytest.mark.parametrize("network", [(), NETWORK], ids=["offline", "online"])


@pytest.fixture
def listen():
    """Opens a socket on the host."""
    with contextlib.ExitStack() as stack:

        def open_one(address, family=socket.AF_UNIX, kind=socket.SOCK_STREAM):
            server = stack.enter_context(socket.socket(family, kind))
            server.bind(address)
            if kind != socket.SOCK_DGRAM:
                server.listen()
            return server

        yield open_one


def unix_address(box, place):
    return f"\0{box.root}" if place == "abstract" else str(getattr(box, place) / "sock")


def assert_out_of_reach(box, server, code, flags, allowing=(BARE,)):
    box.attempt(SOCKETS + code, *flags)
    assert not select.select([server], [], [], 0)[0]
    assert box.attempt(SOCKETS + code, *allowing) == OK
    assert select.select([server], [], [], PATIENCE)[0]


@networks
@pytest.mark.parametrize("place", ["work", "tmp", "abstract"])
def test_own_unix_socket_works(box, place, network):
    code = f"address = {unix_address(box, place)!r}; talk(serve(address), dial(address))"
    assert box.value(SOCKETS + code, *network) == "hello"


def test_own_unix_socket_works_in_read_only_scratch(box):
    code = "address = os.environ['TMPDIR'] + '/sock'; talk(serve(address), dial(address))"
    assert box.value(SOCKETS + code, READ_ONLY) == "hello"


@pytest.mark.parametrize(
    "code",
    [
        "talk(serve('sock'), dial('src/../sock'))",
        "talk(serve('sock', kind=SOCK_SEQPACKET), dial('sock', kind=SOCK_SEQPACKET))",
        "server = serve('sock'); os.rename('sock', 'src/moved'); talk(server, dial('src/moved'))",
        "server = serve('sock'); os.symlink('sock', 'link'); talk(server, dial('link'))",
        "os.chdir('src'); talk(serve('sock'), dial('/proc/self/cwd/sock'))",
        "server = serve(''); talk(server, dial(server.getsockname()))",
        "stop_being_dumpable(); talk(serve('sock'), dial('sock'))",
        "serve('sock').close(); os.unlink('sock'); talk(serve('sock'), dial('sock'))",
        "server = serve('sock'); os.fork() or [dial('sock').send(b'hello'), os._exit(0)];"
        " server.accept()[0].recv(9).decode()",
    ],
)
def test_own_unix_socket_works_however_it_is_named(box, code):
    assert box.value(SOCKETS + code) == "hello"


@pytest.mark.parametrize(
    "code",
    [
        "dial('absent')",
        "dial('file')",
        "serve('file')",
        "serve('absent/sock')",
        "serve('sock').close(); dial('sock')",
        "serve('sock').getsockname()",
        "server = serve('sock'); dial('sock').getpeername()",
        "os.umask(0o027); serve('sock'); os.stat('sock').st_mode",
        "server = serve('sock'); dial('sock').connect('sock')",
        "dial(('127.0.0.1', 1), AF_INET)",
        "server = serve(('127.0.0.1', 0), AF_INET); client = socket(); client.setblocking(False);"
        " client.connect(server.getsockname())",
        "client = socket(AF_UNIX); syscall('connect', client.fileno(), 8, 16)",
        "client = socket(AF_UNIX); syscall('connect', client.fileno(), bytes(999), 999)",
        "syscall('connect', handle('file'), bytes(16), 16)",
        "syscall('connect', 99, bytes(16), 16)",
    ],
)
def test_socket_calls_answer_as_without_stile(box, code):
    expected = box.ask(SOCKETS + code, BARE)
    (box.work / "sock").unlink(missing_ok=True)
    assert box.ask(SOCKETS + code) == expected


def test_blocked_connect_holds_up_no_other_call(box):
    code = """
import threading, time
server = serve('sock', backlog=0)
first = dial('sock')
waiter = threading.Thread(target=dial, args=['sock'])
waiter.start()
for number in range(50):
    os.mkdir(f'new{number}')
    time.sleep(0.001)
waited = waiter.is_alive()
server.accept()
waiter.join()
waited
"""
    assert box.value(SOCKETS + code) is True


def test_datagram_pair_keeps_message_boundaries(box):
    code = "a, b = socketpair(AF_UNIX, SOCK_DGRAM); a.send(b'1'); a.send(b'22')"
    assert box.value(f"{SOCKETS}{code}; len(b.recv(9)), len(b.recv(9))") == [1, 2]


def test_descriptors_pass_over_a_socket(box):
    code = "a, b = socketpair(); send_fds(a, [b'x'], [handle('file')])"
    assert box.value(f"{SOCKETS}{code}; read(recv_fds(b, 1, 1)[1][0])") == "original\n"


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
def test_own_loopback_works(box, mode):
    inside = box.session(mode)
    inside.value(SOCKETS + "server = serve(('localhost', 0), AF_INET)")
    assert inside.value("talk(server, dial(server.getsockname(), AF_INET))") == "hello"
    inside.value("udp = socket(AF_INET, SOCK_DGRAM); udp.bind(('127.0.0.1', 0))")
    assert inside.value("dial(udp.getsockname(), AF_INET, SOCK_DGRAM).send(b'x')") == 1
    assert inside.value("udp.recv(1).decode()") == "x"


@networks
@pytest.mark.parametrize("place", ["sibling", "work", "tmp", "abstract"])
def test_host_unix_socket_is_out_of_reach(box, listen, place, network):
    address = unix_address(box, place)
    assert_out_of_reach(box, listen(address), f"dial({address!r})", network)


@pytest.mark.parametrize(
    "code",
    [
        "os.symlink(address, name); dial(name)",
        "os.link(address, name); dial(name)",
        "dial(f'/proc/self/fd/{os.open(address, os.O_PATH)}')",
        "own = serve(name); os.link(address, 'host');"
        " os.rename('host', own.getsockname()); dial(own.getsockname())",
    ],
    ids=["symlink", "link", "descriptor", "over-own-name"],
)
def test_host_unix_socket_is_out_of_reach_by_another_name(box, listen, code):
    address = unix_address(box, "work")
    assert_out_of_reach(
        box, listen(address), f"address = {address!r}; name = os.urandom(4).hex(); {code}", ()
    )


@networks
@pytest.mark.parametrize("place", ["tmp", "abstract"])
@pytest.mark.parametrize(
    "sender",
    [
        "socket(AF_UNIX, SOCK_DGRAM)",
        "socket(AF_UNIX, SOCK_RAW)",
        "socketpair(AF_UNIX, SOCK_DGRAM)[0]",
    ],
)
def test_host_datagram_socket_is_out_of_reach(box, listen, sender, place, network):
    address = unix_address(box, place)
    server = listen(address, kind=socket.SOCK_DGRAM)
    assert_out_of_reach(box, server, f"{sender}.sendto(b'x', {address!r})", network)


def test_host_socket_that_replaces_an_own_one_is_out_of_reach(box, listen):
    inside = box.session()
    inside.value(SOCKETS + "serve('sock').close()")
    (box.work / "sock").unlink()
    server = listen(str(box.work / "sock"))
    assert inside.attempt("dial('sock')") != OK
    assert not select.select([server], [], [], 0)[0]
    assert box.attempt(SOCKETS + "dial('sock')", BARE) == OK


def test_socket_of_another_run_is_out_of_reach(box):
    first = box.session()
    first.value(SOCKETS + "server = serve('sock')")
    assert box.attempt(SOCKETS + "dial('sock')") in REFUSED | {"ECONNREFUSED"}
    assert first.value("talk(server, dial('sock'))") == "hello"
    output(first.finish())


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_host_loopback_needs_network_access(box, listen, kind):
    server = listen(("127.0.0.1", 0), socket.AF_INET, getattr(socket, kind))
    code = f"dial({server.getsockname()}, AF_INET, {kind}).send(b'x')"
    assert_out_of_reach(box, server, code, (), allowing=NETWORK)


def test_network_access_does_not_apply_to_read_only(box, listen):
    server = listen(("127.0.0.1", 0), socket.AF_INET)
    code = f"dial({server.getsockname()}, AF_INET)"
    assert_out_of_reach(box, server, code, (READ_ONLY, *NETWORK), allowing=NETWORK)


def test_own_listener_does_not_take_a_port_of_the_host(box, listen):
    code = f"{SOCKETS}serve({listen(('127.0.0.1', 0), socket.AF_INET).getsockname()}, AF_INET)"
    assert box.attempt(code) == OK
    assert box.attempt(code, *NETWORK) == "EADDRINUSE"
