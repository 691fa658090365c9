"""Answers from E-utilities, kept for ever in SQLite: hits, and true misses."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from clinsts.errors import ClinstsError
from clinsts.ontology.concept import Concept
from clinsts.ontology.index_file import decode_concept, encode_concept

FORMAT = 2
_BUSY_SECONDS = 60


class AnswerCache:
    """Several processes may share it. The first answer stays, so that all of them agree."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._open() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise ClinstsError(f"{path} is a MeSH cache of a newer format. Upgrade clinsts.")
            database.execute(
                "CREATE TABLE IF NOT EXISTS answers (phrase_hash TEXT PRIMARY KEY, id, concept)"
            )
            if version == 1:
                _forget_actions(database)
            database.execute(f"PRAGMA user_version = {FORMAT}")

    def get(self, phrases: Iterable[str]) -> dict[str, Concept | None]:
        """Only the phrases that have an answer. None is a true miss."""
        query = "SELECT id, concept FROM answers WHERE phrase_hash = ?"
        with self._open() as database:
            rows = {
                phrase: database.execute(query, [_hash(phrase)]).fetchone() for phrase in phrases
            }
        return {
            phrase: decode_concept(*row) if row[0] else None for phrase, row in rows.items() if row
        }

    def add(self, answers: Mapping[str, Concept | None]) -> None:
        rows = [
            (_hash(phrase), concept and concept.id, concept and encode_concept(concept))
            for phrase, concept in answers.items()
        ]
        with self._open() as database:
            database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, _BUSY_SECONDS)) as database, database:
                yield database
        except (OSError, sqlite3.Error) as error:
            raise ClinstsError(
                f"Cannot use the MeSH cache {self._path} ({error}). "
                "Make it writable, or delete it if it is damaged."
            ) from None


def _forget_actions(database: sqlite3.Connection) -> None:
    """Format 1 may hold a pharmacological action in place of its heading. It is asked again."""
    headings = database.execute("SELECT id, concept FROM answers WHERE id LIKE 'D%'").fetchall()
    unplaced = [row for row in headings if not decode_concept(*row).tree_numbers]
    database.executemany("DELETE FROM answers WHERE id = ? AND concept = ?", unplaced)


def _hash(phrase: str) -> str:
    """Phrases come from notes, so the file holds none in the clear."""
    return hashlib.sha256(phrase.encode()).hexdigest()
