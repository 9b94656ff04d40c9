"""Reading files that others wrote: within limits, as plain data, and with no code run."""

import gzip
import io
import json
import pickle
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ...errors import WebmemError

T = TypeVar("T")

MAX_FILE_BYTES = 64 * 2**20  # after unzipping
MAX_VALUES = 5_000_000  # in one file: each costs far more memory than the byte that it may take there


class Unreadable(WebmemError):
    def __init__(self, file: Path, why: object) -> None:
        super().__init__(f"{file} cannot be read: {str(why)[:200]}")


def read_bytes(file: Path) -> bytes:
    try:
        if not file.is_file():
            raise Unreadable(file, "there is no such file")
        with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as stream:
            data = stream.read(
                MAX_FILE_BYTES + 1 if file.suffix == ".gz" else min(file.stat().st_size, MAX_FILE_BYTES + 1)
            )
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable(file, error) from error
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(file, f"it holds more than the limit of {MAX_FILE_BYTES >> 20} MB")
    return data


def read_as(shape: type[T], file: Path) -> T:
    """The fields that `shape` names, out of a JSON file or a pickle, checked against their types."""
    data = read_bytes(file)
    try:
        return msgspec.convert(_from_json(data) if file.suffix == ".json" else _PlainUnpickler(data).load(), shape)
    except RecursionError:
        raise Unreadable(file, "it is nested deeper than Python's recursion limit") from None
    except Exception as error:  # a damaged pickle may raise nearly anything
        raise Unreadable(file, f"{type(error).__name__}: {error}") from error


def read_image(file: Path) -> bytes | None:
    data = read_bytes(file) if file.is_file() else b""
    return data if data.startswith((b"\x89PNG", b"\xff\xd8")) else None


def _from_json(data: bytes) -> Any:
    if len(data) > MAX_VALUES and sum(map(data.count, b"[{,")) > MAX_VALUES:
        raise ValueError(f"it holds more than the limit of {MAX_VALUES:,} values")
    return json.loads(data)


class _Object(dict[Any, Any]):
    """Stands in for every class and function that a pickle names. It keeps the attributes and does nothing."""

    __hash__ = object.__hash__  # type: ignore[assignment]

    def __init__(self, *arguments: Any) -> None: ...

    def append(self, item: Any) -> None: ...

    def __setstate__(self, state: Any) -> None:
        self.update(state if isinstance(state, dict) else {})


class _Tuple(list[Any]):
    """Hashing a real tuple that is nested deeply enough crashes the interpreter."""

    __hash__ = object.__hash__  # type: ignore[assignment]


class _PlainUnpickler(pickle._Unpickler):
    """Built on the Python unpickler: ten bytes of input can make the C one allocate gigabytes."""

    stack: list[Any]

    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self.dispatch = self  # type: ignore[assignment,misc]
        self.values = 0

    def find_class(self, module: str, name: str) -> Any:
        return _Object

    def __getitem__(self, opcode: int) -> Callable[[Any], None]:
        self.values += 1
        if self.values > MAX_VALUES:
            raise ValueError(f"it holds more than the limit of {MAX_VALUES:,} values")
        if self.stack and type(self.stack[-1]) in (tuple, frozenset):
            self.stack[-1] = _Tuple(self.stack[-1])
        # A bytearray is allocated at its stated length before it is read; bytes are not.
        return pickle._Unpickler.dispatch[pickle.BINBYTES8[0] if opcode == pickle.BYTEARRAY8[0] else opcode]
