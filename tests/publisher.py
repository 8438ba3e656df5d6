"""A web server on this machine, and a made-up annotated set for it to publish."""

import io
from dataclasses import dataclass, field
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote

import numpy as np

from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Source
from tests.samples import bump

CUT_SHORT = "cut short"
PEOPLE, CURVES_EACH = 4, 35


class Server(ThreadingHTTPServer):
    """It serves `files` by their paths. The `faults` of a path are its first replies: each is a
    status with its headers, or CUT_SHORT."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.files, self.faults, self.asked, self.pauses = {}, {}, [], []

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path[1:])
        self.server.asked.append(path)
        body = self.server.files.get(path, b"")
        usual = (200 if path in self.server.files else 404), {}
        reply = (self.server.faults.get(path) or [usual]).pop(0)
        status, headers = usual if reply == CUT_SHORT else reply
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if reply == CUT_SHORT else body)

    def log_message(self, *_):
        pass


@dataclass(frozen=True)
class _Listed(Source):
    listing: dict = field(default_factory=dict, compare=False)

    def checksums(self):
        return self.listing


def two_marked_peaks(person):
    """Noisy curves, and the times of their peaks."""
    rng = np.random.default_rng(person)
    marks = [0.3, 0.7] + rng.normal(0, 0.04, (CURVES_EACH, 2))
    curves = bump(np.linspace(0, 1, 60), marks[..., None], 0.06).sum(axis=1)
    return curves + rng.normal(0, 0.03, curves.shape), marks


def _cuts(files):
    for person, path in enumerate(files.values(), 1):
        for row in np.load(path):
            yield Cut(person, row[None, 2:], row[:2], row[:2] + 0.01)


def publish_peaks(server):
    for person in range(1, PEOPLE + 1):
        curves, marks = two_marked_peaks(person)
        np.save(file := io.BytesIO(), np.hstack([marks, curves]))
        server.files[f"people/no {person}.npy"] = file.getvalue()
    listing = {path: sha256(body).hexdigest() for path, body in server.files.items()}
    return AnnotatedSet(
        name="peaks",
        field="made up",
        sources=(_Listed("lab", server.url, "nobody", "none", listing),),
        cut=_cuts,
        halves=(PEOPLE // 2 * CURVES_EACH,) * 2,
        curve="two peaks",
        marks="their times",
        marked_by="the generator",
        split_by="person",
    )
