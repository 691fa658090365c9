"""ESearch and ESummary on NCBI's MeSH database, with retries."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import requests
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

NCBI = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
ATTEMPTS = 4
MAX_HITS = 20
MAX_UIDS = 500

Summary = dict[str, Any]
Parsed = TypeVar("Parsed")


class Unavailable(Exception):
    """No trustworthy answer. It never holds the reply, which may echo the key or the phrase."""


class EutilsClient:
    def __init__(
        self,
        base_url: str,
        acquire: Callable[[], object],
        release: Callable[[], object],
        timeout: float,
        backoff: float,
    ) -> None:
        self._base_url, self._timeout = base_url.rstrip("/"), timeout
        self._acquire, self._release = acquire, release
        self._session = requests.Session()
        self._retrying = Retrying(
            retry=retry_if_exception_type(Unavailable),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_exponential(multiplier=backoff),
            reraise=True,
        )

    def search(self, phrase: str) -> list[str]:
        """The UIDs of the records that the phrase may name."""
        term = f'"{phrase}"[MeSH Terms] OR "{phrase}"[Substance Name]'
        fields = {"term": term, "retmax": str(MAX_HITS)}
        return self._retrying(self._ask, "esearch", fields, _uids)

    def summaries(self, uids: Iterable[str]) -> dict[str, Summary]:
        wanted, found = sorted(set(uids)), {}
        for at in range(0, len(wanted), MAX_UIDS):
            found.update(self._summary_batch(wanted[at : at + MAX_UIDS]))
        return found

    def _summary_batch(self, uids: list[str]) -> dict[str, Summary]:
        def parse(reply: Any) -> dict[str, Summary]:
            return {uid: _checked(reply["result"][uid]) for uid in uids}

        return self._retrying(self._ask, "esummary", {"id": ",".join(uids)}, parse)

    def _ask(self, utility: str, fields: dict[str, str], parse: Callable[[Any], Parsed]) -> Parsed:
        """By POST, so that no logged URL can hold a phrase or the key."""
        form = {
            "db": "mesh",
            "retmode": "json",
            "tool": "clinsts",
            "email": os.environ.get("NCBI_EMAIL") or None,
            "api_key": os.environ.get("NCBI_API_KEY") or None,
            **fields,
        }
        url = f"{self._base_url}/{utility}.fcgi"
        self._acquire()
        try:
            response = self._session.post(url, form, timeout=self._timeout, allow_redirects=False)
            if response.status_code != requests.codes.ok:
                raise Unavailable(f"HTTP {response.status_code}")
            return parse(_without_error(response.json()))
        except (requests.RequestException, LookupError, TypeError, ValueError) as error:
            raise Unavailable(type(error).__name__) from None
        finally:
            self._release()


def _without_error(part: Any) -> Any:
    if "error" in part or "ERROR" in part:
        raise Unavailable("an error inside HTTP 200")
    return part


def _uids(reply: Any) -> list[str]:
    return [str(uid) for uid in _without_error(reply["esearchresult"])["idlist"]]


def _checked(summary: Any) -> Summary:
    """The fields that we use. Taking them here makes a malformed reply one more failed attempt."""
    return {
        "id": _without_error(summary)["ds_meshui"],
        "name": summary["ds_meshterms"][0],
        "type": summary.get("ds_recordtype"),
        "terms": list(summary["ds_meshterms"]),
        # A supplementary record's entry, such as @181678, is no tree number.
        "tree_numbers": [
            link["treenum"]
            for link in summary.get("ds_idxlinks", [])
            if link["treenum"][:1].isalpha()
        ],
        "mapped_to": [str(uid) for uid in summary.get("ds_headingmappedtolist", [])],
        "has_action": bool(summary.get("ds_papx")),
    }
