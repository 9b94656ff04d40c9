"""A run on disk: one SQLite file in a folder."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any, Self

import pandas as pd
import zstandard
from filelock import FileLock, Timeout

from ..errors import WebmemError
from ..records import Episode
from .packing import Packed, unpack_episode, unpack_snapshots
from .tables import Entry, Row

FORMAT = 1
FILE = "run.sqlite"

_KEYS = ["id", "agent", "suite", "template", "seed", "position", "attempt"]
_DAMAGE = (sqlite3.DatabaseError, zstandard.ZstdError, ValueError, KeyError, TypeError, RecursionError)


class Store:
    """Each call opens the file afresh, so a store holds no handle and can be read while a study writes to it."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().resolve()
        with self._open() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise WebmemError(f"The run in {self.folder} has format {version}: it needs a newer webmem_lab.")
        if version < 1:
            raise WebmemError(f"The run in {self.folder} is damaged: {FILE} has no format version.")

    @classmethod
    def create(cls, folder: Path, about: Mapping[str, Any]) -> Self:
        """The file appears whole or not at all. Call this while `writing` the folder."""
        draft = folder / f"{FILE}.part"
        draft.unlink(missing_ok=True)
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        with _explained(folder), closing(sqlite3.connect(draft)) as db, db:
            db.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {schema} PRAGMA user_version = {FORMAT};")
            _describe(db, about)
        draft.replace(folder / FILE)
        return cls(folder)

    def about(self) -> dict[str, Any]:
        with self._open() as db:
            return {name: json.loads(value) for name, value in db.execute("SELECT name, value FROM about")}

    def describe(self, **about: Any) -> None:
        with self._open() as db:
            _describe(db, about)

    def add(self, entry: Entry) -> None:
        """One transaction: after a crash, the episode and its memory are both there or both absent."""
        with self._open() as db:
            _insert(db, "episodes", [entry.row])
            key = db.execute("SELECT last_insert_rowid()").fetchone()[0]
            _insert(db, "items", entry.details["items"], "OR IGNORE")
            for table in ("steps", "usage", "recalls"):
                _insert(db, table, [{"key": key, **row} for row in entry.details[table]])
            _keep_episode(db, key, entry.episode)
            if entry.memory:
                _keep_memory(db, entry.row.get("stream", 0), entry.memory)

    def episodes(self) -> pd.DataFrame:
        """In the order of the study's streams, whichever worker finished first."""
        return self._read("episodes", "ORDER BY stream, key").drop(columns=["key", "stream"])

    def details(self, table: str) -> pd.DataFrame:
        """`steps`, `usage` or `recalls`, each row beside the columns that say which episode it belongs to."""
        rows = self._read(table)
        if table == "recalls":
            rows = rows.merge(self._read("items"), on="item_key")
            ends = self._read("steps", "WHERE routine_end != ''", ["key", "step", "routine_end"])
            rows = rows.merge(ends, on=["key", "step"], how="left").drop(columns="item_key")
            ran = rows.used & rows.kind.isin(["skill", "route"])
            rows["routine_end"] = rows.routine_end.where(ran).fillna("")
        keys = ["key", *_KEYS, *(["success"] if table == "recalls" else [])]
        episodes = self._read("episodes", "ORDER BY stream, key", keys).rename(columns={"id": "episode"})
        return episodes.merge(rows, on="key").drop(columns="key")

    def whole(self) -> list[str]:
        """The ids of the episodes whose pages are here: all of them, but in an export."""
        with self._open() as db:
            query = "SELECT id FROM episodes WHERE key IN (SELECT key FROM bodies) ORDER BY stream, key"
            return [name for (name,) in db.execute(query)]

    def episode(self, name: str) -> Episode:
        with self._open() as db:
            return unpack_episode(self._packed_episode(db, name)[1])

    def stream(self, agent: str, suite: str, seed: int) -> int:
        with self._open() as db:
            query = "SELECT stream FROM episodes WHERE agent = ? AND suite = ? AND seed = ?"
            return db.execute(query, (agent, suite, seed)).fetchone()[0]

    def memory(self, stream: int) -> Packed | None:
        with self._open() as db:
            db.execute("BEGIN")
            found = db.execute("SELECT body FROM memories WHERE stream = ?", (stream,)).fetchone()
            blobs = db.execute("SELECT address, data FROM memory_blobs WHERE stream = ?", (stream,))
            return Packed(found[0], dict(blobs)) if found else None

    def snapshots(self, stream: int) -> list[dict[str, Any]]:
        with _explained(self.folder):
            return unpack_snapshots(packed) if (packed := self.memory(stream)) else []

    def export(self, folder: str | Path, episodes: Iterable[str], memories: bool) -> "Store":
        """A copy with all the tables, but only these whole episodes."""
        with writing(folder) as target, self._open() as source:
            if (target / FILE).exists():
                raise WebmemError(f"{target} already holds a run. Export to another folder, or delete that one.")
            chosen = [self._packed_episode(source, name) for name in dict.fromkeys(episodes)]
            tables = ["episodes", "steps", "usage", "recalls", "items"] + ["memories", "memory_blobs"] * memories
            copy = Store.create(target, self.about() | {"exported": f"{'with' if memories else 'without'} memories"})
            with copy._open() as db:
                db.execute("ATTACH ? AS source", (str(self.folder / FILE),))
                for table in tables:
                    db.execute(f"INSERT INTO {table} SELECT * FROM source.{table}")
                for key, packed in chosen:
                    _keep_episode(db, key, packed)
            return copy

    def _packed_episode(self, db: sqlite3.Connection, name: str) -> tuple[int, Packed]:
        query = "SELECT key, addresses, body FROM episodes LEFT JOIN bodies USING (key) WHERE id = ?"
        if not (found := db.execute(query, (name,)).fetchone()):
            raise WebmemError(f"This run has no episode {name!r}. The ids are in run.episodes.id.")
        key, addresses, body = found
        if body is None:
            raise WebmemError(f"This run was exported without the pages of {name!r}. See run.whole for those it has.")
        query = "SELECT address, data FROM blobs WHERE address IN (SELECT value FROM json_each(?))"
        return key, Packed(body, dict(db.execute(query, (addresses,))))

    def _read(self, table: str, clause: str = "", columns: list[str] | None = None) -> pd.DataFrame:
        with self._open() as db:
            declared = dict(db.execute("SELECT name, type FROM pragma_table_info(?)", (table,)))
            columns = columns or list(declared)
            rows = db.execute(f"SELECT {_quoted(columns)} FROM {table} {clause}").fetchall()
            types = {"TEXT": "str", "INTEGER": "int64", "REAL": "float64", "BOOLEAN": "bool"}
            may_be_missing = {"success": "boolean", "judged": "boolean", "max_steps": "Int64", "max_tokens": "Int64"}
            dtypes = {name: may_be_missing.get(name) or types[declared[name]] for name in columns}
            return pd.DataFrame(rows, columns=columns, dtype=object).astype(dtypes)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        # `rw` never creates the file, lets a reader undo a killed writer's half transaction, and reads read-only media.
        address = f"{_uri(self.folder / FILE)}?mode=rw"
        with _explained(self.folder), closing(sqlite3.connect(address, timeout=60, uri=True)) as db, db:
            yield db


@contextmanager
def writing(folder: str | Path, wait: bool = False) -> Iterator[Path]:
    """Be the folder's only writer. The system lets go of the lock when its holder dies."""
    path = Path(folder).expanduser().resolve()
    lock = FileLock(path / "run.lock", timeout=-1 if wait else 0)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise WebmemError(f"Another study is writing to {path}. Wait for it, or choose another folder.") from None
    except OSError as error:
        raise WebmemError(f"A run cannot be written to {path}: {error.strerror}.") from error
    try:
        yield path
    finally:
        lock.release()


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            problem = "is on a disk that is full or failing. What was stored is kept: free some space, then resume"
        elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY):
            problem = "cannot be opened or written"
        elif code == sqlite3.SQLITE_CONSTRAINT:
            problem = "already has an episode with this id"
        else:
            problem = "is damaged"
        raise WebmemError(f"The run in {folder} {problem} ({error}).") from error


def _uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so that of a Windows network drive goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def _describe(db: sqlite3.Connection, about: Mapping[str, Any]) -> None:
    _insert(db, "about", [{"name": name, "value": json.dumps(value)} for name, value in about.items()], "OR REPLACE")


def _keep_episode(db: sqlite3.Connection, key: int, packed: Packed) -> None:
    db.execute("INSERT INTO bodies VALUES (?, ?, ?)", (key, json.dumps(list(packed.blobs)), packed.body))
    db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", packed.blobs.items())


def _keep_memory(db: sqlite3.Connection, stream: int, packed: Packed) -> None:
    db.execute("INSERT OR REPLACE INTO memories VALUES (?, ?)", (stream, packed.body))
    held = {address for (address,) in db.execute("SELECT address FROM memory_blobs WHERE stream = ?", (stream,))}
    dropped = [(stream, address) for address in held - packed.blobs.keys()]
    db.executemany("DELETE FROM memory_blobs WHERE stream = ? AND address = ?", dropped)
    added = [(stream, address, data) for address, data in packed.blobs.items() if address not in held]
    db.executemany("INSERT INTO memory_blobs VALUES (?, ?, ?)", added)


def _insert(db: sqlite3.Connection, table: str, rows: list[Row], conflict: str = "") -> None:
    if rows:
        values = [[v.encode("utf-8", "replace").decode() if type(v) is str else v for v in r.values()] for r in rows]
        holes = ", ".join("?" * len(rows[0]))
        db.executemany(f"INSERT {conflict} INTO {table} ({_quoted(rows[0])}) VALUES ({holes})", values)


def _quoted(columns: Iterable[str]) -> str:
    return ", ".join("`" + name.replace("`", "``") + "`" for name in columns)
