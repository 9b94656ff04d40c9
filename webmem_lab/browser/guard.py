"""Where an agent may go."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

PORTS = {"http": 80, "https": 443}


def origin(url: str) -> str:
    """Scheme, host and port; empty for what is not a web address."""
    try:
        parts = urlsplit(url.replace("\\", "/"))  # as browsers read it
        host = (parts.hostname or "").encode("idna").decode("ascii")
        return f"{parts.scheme}://{host}:{parts.port or PORTS[parts.scheme]}" if parts.scheme in PORTS and host else ""
    except ValueError:
        return ""


def _file(url: str) -> str:
    return posixpath.normpath(unquote(urlsplit(url).path).replace("\\", "/")) if url.lower().startswith("file:") else ""


@dataclass(frozen=True)
class Guard:
    origins: frozenset[str] | None = None  # None allows every web address
    folder: str = ""  # files in and below it are allowed

    @classmethod
    def around(cls, start: str, origins: tuple[str, ...] | None = None) -> Guard:
        """For an agent that starts at this address, and may also visit these origins."""
        if wrong := [name for name in origins or () if not origin(name)]:
            raise ValueError(f"{wrong[0]!r} is not an origin: write one such as 'https://example.org'")
        allowed = None if origins is None else frozenset(map(origin, (start, *origins)))
        return cls(allowed, posixpath.dirname(_file(start)))

    def refusal(self, url: str) -> str:
        """Why this address may not be opened; empty if it may."""
        if site := origin(url):
            allowed = self.origins is None or site in self.origins
            return "" if allowed else f"{url[:200]} is off limits: it is outside this task's origins"
        if url == "about:blank" or (self.folder and _file(url).startswith(self.folder.rstrip("/") + "/")):
            return ""
        return f"{url[:200]} is off limits: only web addresses, and files beside a task's first page, can be opened"
