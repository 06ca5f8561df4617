"""The real server's process: behind a proxy on loopback, and after many views."""

import http.client
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest

PASSWORD = "correct horse battery"


@pytest.fixture
def server(sample, monkeypatch, request):
    """The process and its port."""
    words = ["-m", "evidence", "serve", "--port", "0"]
    if getattr(request, "param", None) != "no password":
        monkeypatch.setenv("EVIDENCE_PASSWORD", PASSWORD)
        words += ["--allow-host", "lab.example"]
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(re.search(r":(\d+)/", process.stdout.readline())[1])
        finally:
            process.terminate()


class Browser:
    def __init__(self, port, origin=None):
        self.root = f"http://127.0.0.1:{port}"
        self._headers = {"Origin": origin or self.root}
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def open(self, address, data=None):
        with self._opener.open(Request(self.root + address, data, self._headers)) as response:
            self.address, self.html = response.url.removeprefix(self.root), response.read().decode()

    def send(self, **typed):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.html))
        self.open(self.address, urlencode(hidden | typed).encode())


@pytest.fixture(params=["lab.example", None], ids=["public name", "the server's own"])
def proxy(server, request):
    """The port of a proxy that passes on one Host header or the other."""

    class Relay(BaseHTTPRequestHandler):
        def do_GET(self):
            headers = {**self.headers, "Host": request.param or f"127.0.0.1:{server[1]}"}
            headers |= {"X-Forwarded-For": "127.0.0.1", "X-Forwarded-Proto": "https"}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            upstream = http.client.HTTPConnection("127.0.0.1", server[1])
            upstream.request(self.command, self.path, body, headers)
            answer = upstream.getresponse()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.read())
            upstream.close()

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
        yield relay.server_port
        relay.shutdown()


def test_the_pages_work_behind_a_proxy_and_still_need_the_password(proxy, sample):
    browser = Browser(proxy, origin="https://lab.example")
    browser.open("/result/1/retract")
    assert browser.address.startswith("/sign-in")
    browser.send(password=PASSWORD)
    assert browser.address == "/result/1/retract"
    browser.send(reason="by proxy", author="Coder")
    assert browser.address.startswith("/done/")
    assert sample.history().entries[-1].reason == "by proxy"


@pytest.mark.parametrize("server", ["no password"], indirect=True)
@pytest.mark.parametrize("proxy", [None], indirect=True)
def test_with_no_password_a_proxy_gets_no_page(server, proxy):
    def answer(port, *lines, version="1.1"):
        lines = (f"GET / HTTP/{version}", "Host: localhost", "Connection: close", *lines, "", "")
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall("\r\n".join(lines).encode())
            return connection.makefile(encoding="utf-8").read()

    assert "typeface" in answer(server[1])
    marks = ("Forwarded: for=127.0.0.1", "Via: 1.1 lab", "X-Real-IP: ::1", "X-Forwarded-Host: lab")
    direct = [answer(server[1], mark) for mark in marks]
    for refusal in (answer(proxy), answer(server[1], version="1.0"), *direct):
        assert "403" in refusal.splitlines()[0]
        assert "need a password" in refusal
        assert "typeface" not in refusal


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's size from /proc")
def test_memory_is_level(server):
    def megabytes_after(views):
        for _ in range(views):
            browser.open(f"/figure/trail/svg?effect=typeface&view={next(count)}")
        status = Path(f"/proc/{server[0].pid}/status").read_text()
        return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1000

    browser, count = Browser(server[1]), iter(range(1000))
    browser.open("/")
    browser.send(password=PASSWORD)
    settled = megabytes_after(25)
    assert megabytes_after(40) - settled < 15
