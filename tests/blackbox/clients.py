"""Clients for the tests of the network, to run inside the sandbox."""

import sys
import textwrap

from harness import PATIENCE, output

A_TEST = ("--allow-domain", "a.test")
PRELUDE = f"""
import os, resource, socket, ssl, sys
socket.setdefaulttimeout({PATIENCE})
resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
def proxy():
    return socket.create_connection(("127.0.0.1", int(os.environ["http_proxy"].split(":")[2])))
def until(peer, end):
    data = b""
    while not data.endswith(end) and (more := peer.recv(1)):
        data += more
    return data
def rest(peer):
    data = b""
    try:
        while more := peer.recv(65536):
            data += more
    except ConnectionResetError:
        data += b"(reset)"
    return data
def tunnel(target):
    peer = proxy()
    peer.sendall(f"CONNECT {{target}} HTTP/1.1\\r\\n\\r\\n".encode())
    assert b" 200 " in until(peer, b"\\r\\n\\r\\n")
    return peer
def exchange(peer, data):
    peer.sendall(data)
    peer.shutdown(socket.SHUT_WR)
    return rest(peer).decode("latin-1")
"""


def program(code):
    return [sys.executable, "-ISuc", PRELUDE + textwrap.dedent(code)]


def python(box, code, *flags, **options):
    return output(box.run(program(code), *flags, **options))


def curl(box, arguments, *flags, **options):
    """What it printed on either stream."""
    return box.sh(f"curl -sSm{PATIENCE} {arguments} 2>&1", *flags, **options).stdout
