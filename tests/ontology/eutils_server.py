"""A loopback stand-in for E-utilities that enforces NCBI's limit and fails on request."""

import json
import re
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


def summary(mesh_id, terms, tree_numbers, mapped_to=(), actions=(), kind=None):
    kinds = {"D": "descriptor", "C": "supplemental-record", "Q": "qualifier"}
    return {
        "ds_recordtype": kind or kinds[mesh_id[0]],
        "ds_meshui": mesh_id,
        "ds_meshterms": terms,
        "ds_idxlinks": [{"parent": 1, "treenum": n, "children": []} for n in tree_numbers],
        "ds_headingmappedtolist": list(mapped_to),
        "ds_papx": list(actions),
    }


# Invented records. As at NCBI, a UID need not encode the identifier.
RECORDS = {
    "8101": summary("Q900001", ["quelling"], ["Y11.900"]),
    "6801": summary("D900001", ["Quelling"], ["E02.900"]),
    "8202": summary("D900002", ["Zorbines"], [], kind="pharmacological-action"),
    "6802": summary("D900002", ["Zorbines"], ["D03.383.900"]),
    "6803": summary("D900003", ["Flumoxetine", "Flumoxa"], ["D03.383.901"], actions=["Diuretics"]),
    "2001": summary("C900001", ["zorbatinib", "Zorbexa"], ["@181"], mapped_to=["6802"]),
}
FAULTS = {
    "429": (429, {"error": "API rate limit exceeded", "api-key": "secret-key"}),
    "500": (500, {}),
    "503": (503, {}),
    "search error": (200, {"esearchresult": {"ERROR": "Search Backend failed", "idlist": []}}),
    "top error": (200, {"error": "error forwarding request"}),
    "summary error": (200, {"esummaryresult": ["Invalid uid"]}),
    "html": (200, "<html>Maintenance</html>"),
    "timeout": (200, {}),
}


class EutilsServer(ThreadingHTTPServer):
    """`with EutilsServer(faults) as server:` serves at `server.url`.

    Each of `faults` (a key of FAULTS, or None for a sound reply) meets one request, in order. With
    `down` set, all get a 503. `requests` holds each form received.
    """

    def __init__(self, faults=(), limit=3, stall=1.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults, self.limit, self.stall, self.down = deque(faults), limit, stall, False
        self.requests, self.arrivals, self.lock = [], [], threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that timed out has hung up, as intended."""

    @property
    def phrases(self):
        return [_phrase(form) for form in self.requests if "term" in form]

    @property
    def busiest_second(self):
        times = self.arrivals
        return max((sum(start <= t < start + 1 for t in times) for start in times), default=0)

    def reply(self, form):
        with self.lock:
            now = time.monotonic()
            self.requests.append(form)
            self.arrivals.append(now)
            if sum(now - 1 < t for t in self.arrivals) > self.limit:
                return FAULTS["429"]
            fault = self.faults.popleft() if self.faults else "503" if self.down else None
        if fault == "timeout":
            time.sleep(self.stall)
        return FAULTS[fault] if fault else (200, _search(form) if "term" in form else _sum(form))


def _phrase(form):
    return re.match(r'"(.*?)"', form["term"])[1]


def _search(form):
    terms = {uid: " ".join(record["ds_meshterms"]).lower() for uid, record in RECORDS.items()}
    return {"esearchresult": {"idlist": [uid for uid in terms if _phrase(form) in terms[uid]]}}


def _sum(form):
    uids = form["id"].split(",")
    return {"result": {"uids": uids, **{uid: RECORDS[uid] for uid in uids}}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, reply = self.server.reply(form)
        body = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
