"""A loopback relay in front of the test's server, which can lose replies or stay silent."""

import http.client
import socket
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Relay:
    """`faults` are used up in order: "pass", "lose" (the reply), "silence", "trickle", "hang up" (after a
    reply that promised to stay), "chunks", or raw bytes to answer with.
    """

    def __init__(self, upstream, tls=None):
        self.upstream = urlsplit(upstream).netloc
        self.faults = deque()
        self.paths = []
        # The client's port at each request, which tells its connections apart.
        self.ports = []
        self.closing, self.hung_up = threading.Event(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.relay = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        relay = self.server.relay
        relay.ports.append(self.client_address[1])
        if relay.closing.is_set():  # A connection that the client kept must not outlive the test.
            self.close_connection = True
            return
        relay.paths.append(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = relay.faults.popleft() if relay.faults else "pass"
        self.close_connection = fault not in ("pass", "chunks")
        if isinstance(fault, bytes):
            self.wfile.write(fault)
        elif fault == "silence":
            relay.closing.wait()
        elif fault == "trickle":
            self.trickle(relay)
        else:
            self.forward(relay, body, fault)

    do_GET = do_DELETE = do_POST

    def trickle(self, relay):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 400\r\n\r\n")
        for _ in range(400):
            if relay.closing.wait(0.02):
                return
            self.wfile.write(b" ")

    def forward(self, relay, body, fault):
        connection = http.client.HTTPConnection(relay.upstream, timeout=60)
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        connection.request(self.command, self.path, body, headers)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        if fault == "chunks":
            pieces = (content[:5], content[5:], b"")
            chunks = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks)
        elif fault != "lose":
            self.wfile.write(reply(response.status, content, connection="keep-alive"))

    def finish(self):
        super().finish()
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
        self.server.relay.hung_up.set()

    def log_message(self, *arguments):
        pass


def reply(status, content, connection="close"):
    head = f"HTTP/1.1 {status} Status\r\nConnection: {connection}\r\nContent-Length: {len(content)}\r\n\r\n"
    return head.encode() + content
