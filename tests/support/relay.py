"""Small HTTP servers on loopback: one that answers by a function, and one that stands before another and has faults."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx


@dataclass(frozen=True)
class Received:
    method: str
    target: str
    headers: dict
    """Their names are in lower case."""
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def is_push(self):
        return self.method == "POST" and self.path.endswith("/git-receive-pack")

    @property
    def opens_pull_request(self):
        return self.method == "POST" and self.path.endswith(("/pulls", "/merge_requests"))


@dataclass(frozen=True)
class Answer:
    status: int = 200
    body: object = b""
    """Anything but bytes is sent as JSON."""
    headers: dict = field(default_factory=dict)


class Server:
    """`answer` takes a `Received` and returns an `Answer`, or `None` to hang up."""

    def __init__(self, answer):
        self.answer = answer
        self.requests = []

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self._server.handle_error = lambda *_: None  # A client that is killed leaves a broken pipe.
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class Relay(Server):
    """Passes requests on to `upstream`. Assign `answer` to interfere, with `forward` for the usual way."""

    def __init__(self, upstream):
        super().__init__(self.forward)
        # The upstream is plain HTTP, so no certificates need loading.
        self._client = httpx.Client(base_url=upstream, trust_env=False, timeout=60, verify=False)

    def __exit__(self, *_):
        super().__exit__()
        self._client.close()

    def forward(self, request):
        reply = self._client.request(request.method, request.target, headers=request.headers, content=request.body)
        kept = {
            name: reply.headers[name] for name in ("content-type", "www-authenticate", "link") if name in reply.headers
        }
        return Answer(reply.status_code, reply.content, kept)

    def lose_reply(self, chosen):
        """The first request that `chosen` accepts takes effect, but gets no reply. Returns the list that gets it."""
        lost = []

        def answer(request):
            reply = self.forward(request)
            if lost or not chosen(request) or reply.status >= 300:
                return reply
            return lost.append(request)

        self.answer = answer
        return lost


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        self.server.owner.requests.append(request)
        if answer := self.server.owner.answer(request):
            body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
            self.send_response(answer.status)
            for name, value in (answer.headers | {"content-length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = respond  # noqa: N815

    def log_message(self, *_):
        pass
