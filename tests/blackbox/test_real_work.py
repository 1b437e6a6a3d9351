"""Builds and test runs work inside with no flag."""

import os
import sys
from pathlib import Path

from harness import needs, output, put
from levels import lacks_unix_sockets

PYTEST_SUITE = """
import http.server, multiprocessing, threading, urllib.request

def test_server():
    server = http.server.HTTPServer(("localhost", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.handle_request).start()
    with urllib.request.urlopen(f"http://localhost:{server.server_port}/file") as reply:
        assert reply.read() == b"original\\n"

def test_manager(tmp_path):
    (tmp_path / "scratch").mkdir()
    with multiprocessing.Manager() as manager:
        assert manager.list([1, 2])[1] == 2
"""
NODE_SUITE = """
const assert = require("assert"), http = require("http"), { execSync } = require("child_process");
const server = http.createServer((_, response) => response.end(execSync("cat file")));
server.listen(0, "127.0.0.1", () =>
  http.get({ host: "127.0.0.1", port: server.address().port, agent: false }, (response) =>
    response.on("data", (body) => {
      assert.strictEqual(String(body), "original\\n");
      server.close(() => console.log("passed"));
    })));
"""
MAKEFILE = """
out/sum: out/main.o out/one.o out/two.o
\t$(CC) -o $@ $^
out/%.o: src/%.c
\tmkdir -p out && $(CC) -c -o $@.part $< && mv $@.part $@
"""


@needs("make", "cc")
def test_parallel_make(box):
    put(box.work / "Makefile", MAKEFILE)
    put(box.work / "src/main.c", "extern int one, two; int main(void) { return one + two; }")
    put(box.work / "src/one.c", "int one = 1;")
    put(box.work / "src/two.c", "int two = 2;")
    assert box.sh("make -j3; out/sum").returncode == 3


def test_archive_round_trip(box, landlock_abi):
    box.host("ln -s code src/alias; ln src/code src/twin; chmod 750 src; tar cf $SIBLING/tar src")
    output(box.sh("rm -r src; tar xpf $SIBLING/tar"))
    assert box.host("tar df $SIBLING/tar") == ""


def test_pytest_with_a_loopback_server(box, landlock_abi):
    put(box.work / "test_it.py", PYTEST_SUITE)
    command = [sys.executable, "-m", "pytest", f"--basetemp={box.tmp}/base"]
    tests = ["test_server"] if lacks_unix_sockets(box) else ["test_server", "test_manager"]
    command += [f"test_it.py::{name}" for name in tests]
    result = box.run(command, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1})
    assert f"{len(tests)} passed" in output(result)


@needs("node")
def test_node_with_a_loopback_server(box, landlock_abi):
    put(box.work / "test.js", NODE_SUITE)
    assert output(box.run(["node", "test.js"])) == "passed\n"


@needs("cargo", "cc")
def test_cargo_build(box):
    box.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", Path.home() / ".rustup")
    script = "cargo new -q --vcs none greeter; cd greeter; cargo run -q --offline"
    assert output(box.sh(script)) == "Hello, world!\n"


@needs("javac", "java")
def test_java_build(box):
    main = 'public static void main(String[] words) { System.out.println("built"); }'
    put(box.work / "src/Main.java", f"package app; public class Main {{ {main} }}")
    assert output(box.sh("javac -d out src/Main.java; java -cp out app.Main")) == "built\n"
