"""Uploads on disk, one file each, in a folder that several servers may share.

Format 1 is a line that names the format, a line of JSON that describes the table, padded to a
multiple of 8 bytes, and then each stored column as little-endian float64.
"""

import errno
import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from filelock import FileLock

from steepest.errors import NotFoundError, StorageFullError
from steepest.tables.table import Column, Floats, Reading, Table

FORMAT_LINE = b"steepest table 1\n"
ID_PATTERN = re.compile(r"[0-9a-f]{32}")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Entry:
    id: str
    size_bytes: int
    stored_at: datetime


class DatasetStore:
    def __init__(self, folder: Path, quota_bytes: int) -> None:
        self.folder = folder
        self.quota_bytes = quota_bytes

    def put(self, table: Table) -> str:
        """Keep a table and return its id, which is the same however its file was spelled."""
        columns = [np.ascontiguousarray(v, dtype="<f8") for v in table.values.values()]
        dataset_id = _identify(table, columns)
        path, head = self._path(dataset_id), _head(table)
        size = len(head) + sum(column.nbytes for column in columns)
        try:
            with full_disk_refused():
                self.folder.mkdir(parents=True, exist_ok=True)
                # The system releases the lock if its holder is killed.
                with FileLock(self.folder / ".lock"):
                    if not _holds(path, head, size):
                        self._check_quota(dataset_id, size)
                        self._write(path, head, columns)
        except StorageFullError:
            # A table that is already here needs no room: it keeps its earlier description.
            if not path.exists():
                raise
        except OSError as error:
            raise StorageFullError(
                f"The folder for uploads cannot be written to ({error.strerror}). Ask the operator"
                " to check STEEPEST_DATA_DIR.",
                "file",
            ) from None
        return dataset_id

    def get(self, dataset_id: str) -> Table:
        """The table, with its numbers mapped from the file and not yet read."""
        try:
            with self._path(dataset_id).open("rb") as file:
                if file.readline() != FORMAT_LINE:
                    raise ValueError("unknown format")
                about = json.loads(file.readline())
                stored = about.pop("stored")
                shape = (len(stored), about["rows"])
                block = np.asarray(np.memmap(file, "<f8", "r", file.tell(), shape))
        except FileNotFoundError:
            raise _unknown() from None
        except ValueError:
            raise NotFoundError(
                "This dataset is damaged, or was stored by a newer Steepest. Upload it again.", "id"
            ) from None
        return Table(
            rows=about["rows"],
            columns=tuple(
                Column(**c | {"classes": c["classes"] and tuple(c["classes"])})
                for c in about["columns"]
            ),
            values=dict(zip(stored, block, strict=True)),
            preview=about["preview"],
            reading=Reading(**about["reading"] | {"sheets": tuple(about["reading"]["sheets"])}),
            notes=tuple(about["notes"]),
            text_digest=about["text_digest"],
        )

    def exists(self, dataset_id: str) -> bool:
        return bool(ID_PATTERN.fullmatch(dataset_id)) and self._path(dataset_id).exists()

    def entries(self) -> list[Entry]:
        """Every upload, oldest first."""
        found = []
        for path in self.folder.glob("*.table"):
            with suppress(FileNotFoundError):  # removed since the folder was listed
                stat = path.stat()
                stored_at = datetime.fromtimestamp(stat.st_mtime, UTC)
                found.append(Entry(path.stem, stat.st_size, stored_at))
        return sorted(found, key=lambda entry: entry.stored_at)

    def remove(self, dataset_id: str) -> None:
        try:
            self._path(dataset_id).unlink()
        except FileNotFoundError:
            raise _unknown() from None

    def _path(self, dataset_id: str) -> Path:
        if not ID_PATTERN.fullmatch(dataset_id):
            raise _unknown()
        return self.folder / f"{dataset_id}.table"

    def _check_quota(self, dataset_id: str, size: int) -> None:
        used = sum(entry.size_bytes for entry in self.entries() if entry.id != dataset_id)
        if used + size > self.quota_bytes:
            raise StorageFullError(
                f"This table needs {size:,} bytes and the quota for uploads has "
                f"{max(self.quota_bytes - used, 0):,} left. Upload a smaller one, or ask the "
                "operator to raise the quota or run `steepest datasets remove`.",
                "file",
            )

    def _write(self, path: Path, head: bytes, columns: list[Floats]) -> None:
        # Writers take turns at one name, so the next one clears what a killed one left.
        partial = self.folder / ".partial"
        try:
            with partial.open("wb") as file:
                file.write(head)
                file.writelines(column.data for column in columns)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def full_disk_refused() -> Iterator[None]:
    """Turn the system's ways of saying "no room" into a refusal."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise StorageFullError(
            "The server's disk is full. Ask the operator to free some space.", "file"
        ) from None


def _identify(table: Table, columns: list[Floats]) -> str:
    shape = [table.rows, table.text_digest, [(c.name, c.type) for c in table.columns]]
    digest = hashlib.sha256(json.dumps(shape).encode())
    for column in columns:
        digest.update(column.data)
    return digest.hexdigest()[:32]


def _head(table: Table) -> bytes:
    about = {
        "rows": table.rows,
        "columns": [asdict(column) for column in table.columns],
        "stored": list(table.values),
        "preview": table.preview,
        "reading": asdict(table.reading),
        "notes": table.notes,
        "text_digest": table.text_digest,
    }
    head = FORMAT_LINE + json.dumps(about).encode()
    return head + b" " * (-(len(head) + 1) % 8) + b"\n"


def _holds(path: Path, head: bytes, size: int) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(len(head)) == head and file.seek(0, os.SEEK_END) == size
    return False


def _unknown() -> NotFoundError:
    return NotFoundError("No dataset has this id. Upload the file again to get one.", "id")
