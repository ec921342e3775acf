"""A TCP proxy on loopback that can delay traffic, and cut or silence its connections."""

import contextlib
import queue
import socket
import threading
import time


class Proxy:
    def __init__(self, port, one_way_delay=0.0):
        self._target, self._delay = ("127.0.0.1", port), one_way_delay
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._silent = set()
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        _in_background(self._accept)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.cut()

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def silence(self):
        """Keep the current connections open, but stop forwarding on them."""
        self._silent.update(self._sockets)

    def _accept(self):
        while True:
            near, _ = self._listener.accept()
            far = socket.create_connection(self._target)
            self._sockets += [near, far]
            for source, sink in ((near, far), (far, near)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                chunks = queue.SimpleQueue()
                _in_background(self._read, source, chunks)
                _in_background(self._write, sink, chunks)

    def _read(self, source, chunks):
        try:
            while data := source.recv(1 << 16):
                chunks.put((time.monotonic() + self._delay, data))
        finally:
            chunks.put(None)

    def _write(self, sink, chunks):
        for due, data in iter(chunks.get, None):
            time.sleep(max(0, due - time.monotonic()))
            if sink not in self._silent:
                sink.sendall(data)
        if sink not in self._silent:
            sink.shutdown(socket.SHUT_WR)


def _in_background(job, *arguments):
    def run():
        with contextlib.suppress(OSError):
            job(*arguments)

    threading.Thread(target=run, daemon=True).start()
