"""A stand-in OpenID provider on loopback. It confirms whoever `person` is, and insists on the secret and on PKCE."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT, SECRET = "holdfast", "made-up-client-secret-of-the-stand-in"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.challenges = f"http://127.0.0.1:{self.server_port}", {}
        self.confirms({})

    def confirms(self, person, *, down=False, **token_claims):
        """None is a person who presses Cancel."""
        self.person, self.down, self.token_claims = person, down, token_claims

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        asked = dict(parse_qsl(address.query))
        if provider.down:
            self._answer(503, {})
        elif address.path == "/authorize":
            code = secrets.token_hex(8)
            provider.challenges[code] = asked["code_challenge"]
            result = {"code": code} if provider.person else {"error": "access_denied"}
            self._answer(
                302, {}, Location=f"{asked['redirect_uri']}?{urlencode(result | {'state': asked['state']})}"
            )
        elif address.path == "/userinfo":
            self._answer(200, provider.person)
        else:
            paths = {
                "authorization_endpoint": "authorize",
                "token_endpoint": "token",
                "userinfo_endpoint": "userinfo",
            }
            endpoints = {
                name: f"{provider.url}/{path}" for name, path in (paths | {"jwks_uri": "keys"}).items()
            }
            self._answer(200, endpoints | {"issuer": provider.url})

    def do_POST(self):
        provider, sent = (
            self.server,
            dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())),
        )
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).rstrip(b"=")
        if sent["client_secret"] != SECRET or provider.challenges.pop(sent["code"], "") != proof.decode():
            return self._answer(400, {"error": "invalid_grant"})
        claims = {"iss": provider.url, "aud": CLIENT, "exp": time.time() + 600, "sub": provider.person["sub"]}
        return self._answer(
            200, {"access_token": "a", "id_token": jwt.encode(claims | provider.token_claims, SECRET)}
        )

    def _answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *details):
        pass
