"""The course file: a teacher's private record in SQLite, described in docs/course-file.md."""

import json
import os
import sqlite3
import time
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

import polars as pl

from reducta import work
from reducta.errors import ReductaError
from reducta.files.saving import uninterrupted, writing
from reducta.files.source import Upload
from reducta.messages import Message
from reducta.school import course_records as records
from reducta.school.course import Course
from reducta.school.course_records import Record

APPLICATION_ID = int.from_bytes(b"Rdct")
LONGEST_WAIT = 600  # seconds for another program to finish its change; see docs/limits.md

_found_sound: deque[tuple[int, ...] | None] = deque(maxlen=200)  # the files that were opened last

# The statements that lead to each version from the one before. A released entry never changes.
_MIGRATIONS = [
    [
        "CREATE TABLE term (key TEXT PRIMARY KEY, facts TEXT, arrays BLOB, crc INTEGER)",
        """CREATE TABLE state (
            number INTEGER PRIMARY KEY, role TEXT, model TEXT, facts TEXT, arrays BLOB, crc INTEGER
        )""",
        "CREATE TABLE class (class INTEGER PRIMARY KEY, answers TEXT)",
        """CREATE TABLE list (
            class INTEGER, as_of TEXT, students INTEGER, at_risk INTEGER,
            facts TEXT, arrays BLOB, crc INTEGER, PRIMARY KEY (class, as_of)
        )""",
        """CREATE TABLE note (
            class INTEGER, id INTEGER PRIMARY KEY, key TEXT, written TEXT, as_of TEXT,
            status TEXT, text TEXT, risk REAL, signs TEXT
        )""",
    ]
]
VERSION = len(_MIGRATIONS)


@dataclass(frozen=True)
class CourseFile:
    """An open course file, within a transaction."""

    db: sqlite3.Connection
    name: str

    def read(self, model: str | None = None) -> Course | None:
        """The course, if it has a finished term. `model` is the checksum of its model file.

        A change that was cut short counts if it got as far as replacing the model file.
        """
        if not self.version():
            return None
        query = "SELECT role, model FROM state"
        models = dict(self.db.execute(query).fetchall())
        pending = model is not None and models.get("next") == model
        roles = ("next", "next previous") if pending else ("current", "previous")
        try:
            rows = self.db.execute("SELECT key, facts, arrays, crc FROM term")
            terms = {key: records.read_term(key, _checked(*row)) for key, *row in rows}
            query = "SELECT facts, arrays, crc FROM state WHERE role = ?"
            course, previous = (
                row and records.read_state(_checked(*row), terms)
                for row in (self.db.execute(query, [role]).fetchone() for role in roles)
            )
        except (ValueError, LookupError, TypeError, AttributeError, zipfile.BadZipFile) as error:
            raise self.damaged() from error
        if not course and models.keys() - {"next", "next previous"}:
            raise self.damaged()
        return replace(course, previous=previous) if course else None

    def write(self, course: Course, was: str | None, save_model: Callable[[], None]) -> None:
        """Change the course and its model file as one. `was` is the old model's checksum.

        The new state is committed beside the old, and replacing the model file decides for it.
        """
        with uninterrupted():
            self.db.execute("PRAGMA locking_mode = EXCLUSIVE")  # the lock outlasts the commit
            self.migrate()
            self._settle(was)
            self._stage(course)
            self.db.execute("COMMIT")
            try:
                save_model()
                self.db.execute("BEGIN IMMEDIATE")
                self._settle(course.models[-1])
                self.db.execute("COMMIT")
            finally:
                self.db.close()  # which deletes the journal

    def has_terms(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM state WHERE role = 'current'").fetchone())

    def forget(self, ids: pl.Series) -> bool:
        """Take students out of each term's sample, also of a term that is kept only for undo."""
        found = False
        for key, *row in self.db.execute("SELECT key, facts, arrays, crc FROM term").fetchall():
            if sealed((row[0], row[1])) != tuple(row):
                raise self.damaged()
            term = records.read_term(key, _checked(*row))
            if term.sketch and (sketch := term.sketch.without(ids)).size < term.sketch.size:
                record = records.term_record(
                    replace(term, sketch=sketch), json.loads(row[0])["method"]
                )
                self.db.execute("REPLACE INTO term VALUES (?, ?, ?, ?)", (key, *sealed(record)))
                found = True
        return found

    def clear(self) -> None:
        """Delete all that it holds."""
        for table in ("term", "state", "class", "list", "note"):
            self.db.execute(f"DELETE FROM {table}")
        self.compact()

    def compact(self) -> None:
        """Commit, and rebuild the file, as a page may keep stray copies of rows that have moved."""
        self.db.execute("COMMIT")
        self.db.execute("PRAGMA temp_store = MEMORY")
        self.db.execute("VACUUM")

    def _stage(self, course: Course) -> None:
        stored = {key for (key,) in self.db.execute("SELECT key FROM term")}
        for role, state in {"next": course, "next previous": course.previous}.items():
            if state is None:
                continue
            for term in state.terms:
                if term.key not in stored:
                    row = (term.key, *sealed(records.term_record(term, state.method)))
                    self.db.execute("INSERT INTO term VALUES (?, ?, ?, ?)", row)
                    stored.add(term.key)
            values = (role, course.models[-1], *sealed(records.state_record(state)))
            self.db.execute("INSERT INTO state VALUES (NULL, ?, ?, ?, ?, ?)", values)

    def _settle(self, model: str | None) -> None:
        """Make the next state current if this is its model, and delete what is then not needed."""
        execute = self.db.execute
        if execute("SELECT 1 FROM state WHERE role = 'next' AND model = ?", [model]).fetchone():
            execute("DELETE FROM state WHERE role IN ('current', 'previous')")
            execute("UPDATE state SET role = iif(role = 'next', 'current', 'previous')")
        execute("DELETE FROM state WHERE role LIKE 'next%'")
        needed = "SELECT value FROM state, json_each(state.facts, '$.terms')"
        execute(f"DELETE FROM term WHERE key NOT IN ({needed})")

    def migrate(self) -> None:
        for statements in _MIGRATIONS[self.version() :]:
            for statement in statements:
                self.db.execute(statement)
        self.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        self.db.execute(f"PRAGMA user_version = {VERSION}")

    def version(self) -> int:
        return int(self._pragma("user_version"))

    def _pragma(self, name: str) -> int | str:
        value: int | str = self.db.execute(f"PRAGMA {name}").fetchone()[0]
        return value

    def _require_sound(self, every_page: bool) -> None:
        empty = not self.db.execute("SELECT 1 FROM sqlite_master").fetchone()
        if self._pragma("application_id") != APPLICATION_ID and not empty:
            raise UnusableError(Message("course.not_a_course", source=self.name))
        if (version := self.version()) > VERSION:
            values = {"source": self.name, "version": version, "known": VERSION}
            raise UnusableError(Message("course.newer", **values))
        if (version < 1) != empty or (every_page and self._pragma("quick_check(1)") != "ok"):
            raise self.damaged()

    def damaged(self) -> ReductaError:
        return UnusableError(Message("course.damaged", source=self.name))


class UnusableError(ReductaError):
    """A course file is damaged, newer than this program, or something else altogether."""


@contextmanager
def opened(file: Path | Upload, *, to_write: bool = False) -> Iterator[CourseFile]:
    """Readers see one state throughout. Writers take turns, and create the file if need be."""
    name = file.name if isinstance(file, Upload) else str(file)
    if to_write and isinstance(file, Path):
        with writing(file), suppress(FileExistsError):
            os.close(os.open(file, os.O_CREAT | os.O_EXCL, 0o600))
    try:
        with closing(_connect(file)) as db:
            _begin(db, "BEGIN IMMEDIATE" if to_write else "BEGIN", name)
            db.execute("PRAGMA secure_delete = ON")  # what is deleted is overwritten with zeros
            course_file = CourseFile(db, name)
            # The page opens a file many times for one screen, and the check reads all of it.
            state = _state(file) if isinstance(file, Path) else None
            course_file._require_sound(to_write or state is None or state not in list(_found_sound))
            _found_sound.append(state)
            yield course_file
    except (sqlite3.Error, UnicodeDecodeError) as error:
        cause = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if cause in ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"):
            raise UnusableError(Message("course.damaged", source=name)) from error
        raise ReductaError(Message("course.cannot_use", source=name, reason=error)) from error


def course_bytes(course: Course) -> bytes:
    """A whole course file, which never touches the disk."""
    with opened(Upload("", b""), to_write=True) as file:
        file.migrate()
        file._stage(course)
        file._settle(course.models[-1])
        file.db.execute("COMMIT")
        return file.db.serialize()


def _state(path: Path) -> tuple[int, ...]:
    """What tells a file from others, and from itself before a change."""
    found = path.stat()
    return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _connect(file: Path | Upload) -> sqlite3.Connection:
    address = ":memory:"
    if isinstance(file, Path):  # not as_uri, whose host SQLite refuses in a Windows network path
        address = f"file:{quote(bytes(file.absolute()), safe='')}?mode=rw"
    db = sqlite3.connect(address, uri=True, timeout=0.2, isolation_level=None)
    if isinstance(file, Upload) and file.data:
        db.deserialize(file.data)
    return db


def _begin(db: sqlite3.Connection, statement: str, name: str) -> None:
    """SQLite's own wait for a lock would show no progress, and would not hear Ctrl-C."""
    deadline = time.monotonic() + LONGEST_WAIT
    while True:
        try:
            if not db.in_transaction:
                db.execute(statement)
            db.execute("PRAGMA schema_version")  # a reader locks on its first read
            db.execute(f"PRAGMA busy_timeout = {1000 * LONGEST_WAIT}")  # for readers, at the commit
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            work.report(Message("course.waiting", source=name))


def sealed(record: Record) -> tuple[str, bytes, int]:
    return *record, zlib.crc32(record[1], zlib.crc32(record[0].encode()))


def _checked(facts: str, arrays: bytes, crc: int) -> Record:
    if sealed((facts, arrays))[2] != crc:
        raise ValueError("the record is not as it was written")
    return facts, arrays
