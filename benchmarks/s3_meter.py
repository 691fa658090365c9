"""An S3 server on loopback that counts what it is asked for."""

import logging
import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server


class Meter:
    """WSGI middleware that counts what the server is asked for."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._app, self._lock = DomainDispatcherApplication(create_backend_app), threading.Lock()

    def __call__(self, request, start_response):
        method, query = request["REQUEST_METHOD"], request["QUERY_STRING"]
        is_upload = method == ("POST" if "uploadId" in query else "PUT")
        with self._lock:
            body = b"".join(self._app(request, start_response))
            self.counts["requests"] += 1
            self.counts["bytes read"] += len(body) if method == "GET" else 0
            self.counts["files written"] += is_upload and not request["PATH_INFO"].endswith("/")
        return [body]


@contextmanager
def s3_server() -> Iterator[Meter]:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, meter := Meter(), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3", "RAY_ADDRESS"):
        os.environ.pop(name, None)
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{server.server_port}",
        AWS_ACCESS_KEY_ID="benchmark",
        AWS_SECRET_ACCESS_KEY="benchmark",
        AWS_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
    )
    try:
        yield meter
    finally:
        server.shutdown()
