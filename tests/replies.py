"""Replies that a language model wrote from the real prompts alone, replayed in order.

To record them again, delete the test's file and name a folder in WEBMEM_ASK. Each prompt then appears there as
`<name>.prompt`, and the test waits for `<name>.reply`.
"""

import json
import os
import time
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
FOLDER = TESTS / "fixtures" / "model_written"


class ModelWritten:
    def __init__(self, test):
        self.path = FOLDER / f"{test}.json"
        self.recording = not self.path.exists()
        if self.recording and "WEBMEM_ASK" not in os.environ:
            pytest.skip(f"no replies are recorded in {self.path.name}")
        self.turns = [] if self.recording else json.loads(self.path.read_text(encoding="utf-8"))
        self.asked = 0

    def __call__(self, prompt):
        if self.recording:
            self.turns.append({"prompt": prompt, "reply": self._wait_for_reply(prompt)})
        turn = self.turns[self.asked]
        self.asked += 1
        assert prompt.splitlines()[0] == turn["prompt"].splitlines()[0], "another role is asking: record again"
        return turn["reply"]

    def close(self):
        if self.recording and self.turns:
            FOLDER.mkdir(parents=True, exist_ok=True)
            text = json.dumps(self.turns, indent=1, ensure_ascii=False).replace(TESTS.as_uri(), "file:///tests")
            self.path.write_text(text + "\n", encoding="utf-8")

    def _wait_for_reply(self, prompt):
        asked = Path(os.environ["WEBMEM_ASK"]) / f"{os.getpid()}-{time.monotonic_ns()}.prompt"
        asked.write_text(prompt, encoding="utf-8")
        reply = asked.with_suffix(".reply")
        while not (reply.exists() and reply.stat().st_size):
            time.sleep(0.2)
        return reply.read_text(encoding="utf-8")
