"""Importing the 683 MB of recorded admin runs, against only parsing their JSON; and refusing files past the limits.

python benchmarks/imports.py
"""

import gzip
import json
import os
import resource
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path

import webmem_lab as wl
from webmem_lab.runs.datasets import webarena_folder
from webmem_lab.runs.importers.files import MAX_FILE_BYTES, MAX_VALUES

PAST_THE_LIMITS = {
    "a file that is too large": ("steps_info_0.json", lambda: b" " * (MAX_FILE_BYTES + 1)),
    "4 GB of zeros, zipped": ("step_0.pkl.gz", lambda: gzip.compress(bytes(2**20)) * 4096),
    "JSON nested a million deep": ("steps_info_0.json", lambda: b"[" * 10**6),
    "JSON with too many values": ("steps_info_0.json", lambda: b"[" + b"0," * MAX_VALUES + b"0]"),
    "a pickle with too many values": ("step_0.pkl.gz", lambda: gzip.compress(b"N" * (MAX_VALUES + 1))),
}


def timed(name, work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{name:32}{wall:7.2f} s{cpu:7.2f} CPU-s", flush=True)
    return cpu


def refuse(folder):
    with warnings.catch_warnings(action="ignore"), suppress(wl.WebmemError):
        wl.load(folder)
        sys.exit(f"{folder} was not refused.")


recordings = webarena_folder("shopping_admin")
with tempfile.TemporaryDirectory() as scratch:
    os.environ["WEBMEM_CACHE"] = scratch
    first = timed("first import", lambda: wl.load(recordings))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    timed("opening it again", lambda: wl.load(recordings))
    bare = timed("json.loads alone", lambda: sum(len(json.loads(f.read_bytes())) for f in recordings.glob("*/*.json")))
    print(f"The import peaked at {peak / 1e6:.0f} MB and took {first / max(bare, 1e-9):.1f} times the bare parse.\n")
    for number, (name, (file, content)) in enumerate(PAST_THE_LIMITS.items()):
        (folder := Path(scratch, f"task_{number}")).mkdir()
        (folder / "summary_info.json").write_text('{"cum_reward": 0}', encoding="utf-8")
        (folder / file).write_bytes(content())
        timed(name, lambda folder=folder: refuse(folder))
