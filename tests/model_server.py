"""A mock of a chat server, on loopback."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def first_legal(request):
    """Answer loosely, with the first legal action in the prompt."""
    action = re.search(r"legal actions:\n- (\S+): ", request["messages"][0]["content"])[1]
    return f"That seems best. I play {action}." if action[0].isupper() else f"Answer: {action}"


def counters_of(arena, run):
    return arena.json("stats", run, "--bot", "llm")["bots"][0]["counters"]


def failure(status, message="it failed", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def completion(content, **more):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **more}}
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    return 200, {"choices": [choice], "usage": usage}, {}


class ModelServer(ThreadingHTTPServer):
    """It gives the replies in `script` first, and then whatever `answer` returns."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.answer = [], first_legal
        self.requests, self.keys = [], set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.keys.add(self.headers["Authorization"].removeprefix("Bearer "))
        reply = server.script.pop(0) if server.script else server.answer(request)
        status, body, headers = completion(reply) if isinstance(reply, str) else reply
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with contextlib.suppress(ConnectionError):  # The bot may have been killed.
            self.send_response(status)
            self.send_header(
                "Content-Type", "text/html" if type(body) is str else "application/json"
            )
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
