"""The least that a bundled site can be."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path


def build(folder):
    with Path(os.environ["WEBMEM_CACHE"], "builds").open("a", encoding="utf-8") as builds:
        builds.write("built\n")
    with closing(sqlite3.connect(folder / "site.sqlite3")) as db:
        db.executescript("CREATE TABLE visits (id INTEGER PRIMARY KEY)")
    if os.environ.get("TINY_SITE_FAILS"):
        raise RuntimeError("the seed data is broken")
    time.sleep(0.5)  # long enough for a second builder to arrive


def application(folder):
    def count_visits(request, respond):
        with closing(sqlite3.connect(folder / "site.sqlite3")) as db, db:
            visit = db.execute("INSERT INTO visits DEFAULT VALUES").lastrowid
        respond("200 OK", [("Content-Type", "text/css" if request["PATH_INFO"].endswith(".css") else "text/plain")])
        return [f"visit {visit} on {time.strftime('%Y-%m-%d', time.gmtime())}".encode()]

    return count_visits
