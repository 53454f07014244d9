"""A loopback relay in front of the test's server, which can lose replies or stay silent."""

import http.client
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Relay:
    """`faults` are used up in order: "pass", "lose" (the reply), "silence", or raw bytes to answer with."""

    def __init__(self, upstream):
        self.upstream = urlsplit(upstream).netloc
        self.faults = deque()
        self.paths = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.relay = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        relay = self.server.relay
        relay.paths.append(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = relay.faults.popleft() if relay.faults else "pass"
        if isinstance(fault, bytes):
            self.wfile.write(fault)
        elif fault == "silence":
            relay.closing.wait()
        elif fault == "trickle":
            self.trickle(relay)
        else:
            self.forward(relay, body, answer=fault == "pass")

    do_GET = do_DELETE = do_POST

    def trickle(self, relay):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 400\r\n\r\n")
        for _ in range(400):
            if relay.closing.wait(0.02):
                return
            self.wfile.write(b" ")

    def forward(self, relay, body, answer):
        connection = http.client.HTTPConnection(relay.upstream, timeout=60)
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        connection.request(self.command, self.path, body, headers)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        if answer:
            self.wfile.write(reply(response.status, content))

    def log_message(self, *arguments):
        pass


def reply(status, content):
    return f"HTTP/1.1 {status} Status\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content
