"""A language model behind OpenAI's API, or behind any server that speaks it."""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from functools import cache
from typing import Any

from diskcache import Cache, JSONDisk

from ..errors import ModelError, ModelSetupError
from ..records import MASK
from ..settings import cache_folder
from .cache import explained
from .images import data_url, image_tokens
from .mind import Reply

SECRET = re.compile(r"(?i)key|secret|password|token$|headers")  # some proxies take credentials in the request
SMALLEST_CONTEXT = 1000  # tokens; a lower count is no sign of a prompt cut to fit


@dataclass(frozen=True)
class ChatModel:
    """`base_url` and `api_key` default to OPENAI_BASE_URL and OPENAI_API_KEY. A server of your own may need no key.

    Say `vision=True` only of a model that sees: servers drop images without a word.
    """

    name: str
    base_url: str | None = None
    _: KW_ONLY
    api_key: str | None = field(default=None, repr=False)
    vision: bool = False
    temperature: float | None = 0.0  # None for models that accept none
    max_tokens: int = 2048  # of one reply
    options: Mapping[str, Any] = field(default_factory=dict)  # further fields of the request
    timeout: float = 180.0
    retries: int = 4
    cache: bool = True

    def settings(self) -> dict[str, Any]:
        """What shapes its replies. The address is left out: it may change between sittings, and may hold a key."""
        options = {name: MASK if SECRET.search(name) else value for name, value in self.options.items()}
        shaping = ("name", "vision", "temperature", "max_tokens")
        return {**{name: getattr(self, name) for name in shaping}, "options": options}

    def complete(self, prompt: str, images: Sequence[bytes] = (), repeat: int = 0) -> Reply:
        if not self.cache:
            return self._request(prompt, images)
        pictures = [hashlib.sha256(image).hexdigest() for image in images]
        question = json.dumps([self._address, self.settings(), prompt, pictures, repeat], sort_keys=True)
        key = hashlib.sha256(question.encode()).hexdigest()
        folder = cache_folder("replies")
        with explained(folder), Cache(folder, disk=JSONDisk, eviction_policy="none") as replies:
            if stored := replies.get(key):
                return replace(Reply(**stored), cached=True)
            reply = self._request(prompt, images)
            if not reply.fault:
                replies[key] = asdict(reply)
            return reply

    @property
    def _address(self) -> str | None:
        return self.base_url or os.environ.get("OPENAI_BASE_URL") or None

    @property
    def _key(self) -> str:
        return self.api_key or os.environ.get("OPENAI_API_KEY", "")

    def _request(self, prompt: str, images: Sequence[bytes]) -> Reply:
        import openai

        if not (self._key or self._address):
            raise ModelSetupError(f"{self.name} needs a key in OPENAI_API_KEY, or the base_url of your own server.")
        # An action's text may spell an emoji as two halves, which UTF-8 cannot carry.
        prompt = prompt.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        pictures = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in images]
        # OpenAI's newer models refuse the old name, and other servers ignore the new one.
        limit = "max_tokens" if self._address else "max_completion_tokens"
        fields = {limit: self.max_tokens, "temperature": self.temperature, **self.options}
        try:
            response = _client(self._address, self._key or "none", self.timeout, self.retries).chat.completions.create(
                model=self.name,
                messages=[
                    {"role": "user", "content": [*pictures, {"type": "text", "text": prompt}] if images else prompt}
                ],
                extra_body={name: value for name, value in fields.items() if value is not None},
            )
        except (openai.APIError, json.JSONDecodeError) as error:
            raise self._explain(error, prompt) from None
        return self._read(response, prompt, images)

    def _read(self, response: Any, prompt: str, images: Sequence[bytes]) -> Reply:
        if not getattr(response, "choices", None):
            raise ModelError(f"The server of {self.name} sent no chat completion. Does base_url end in /v1?")
        choice, usage = response.choices[0], response.usage
        text = (choice.message and choice.message.content) or ""
        if isinstance(text, list):  # some servers send reasoning and answer as parts
            text = "".join(part.get("text", "") for part in text)
        seen = sum(map(image_tokens, images))
        words = len(prompt.split())
        read = (usage and usage.prompt_tokens) or words + seen
        written = (usage and usage.completion_tokens) or len(text.split())
        if SMALLEST_CONTEXT <= read < words * 0.9:
            raise ModelError(
                f"The server cut the prompt: {self.name} read {read:,} tokens of {words:,} words. "
                "Raise its context length (num_ctx in Ollama), or use observer=wl.SDO()."
            )
        fault = "" if text.strip() else "was empty"
        if choice.finish_reason == "length":
            fault = f"was cut off at max_tokens={self.max_tokens}"
        return Reply(text, read, written, min(seen, read), fault=fault)

    def _explain(self, error: Exception, prompt: str) -> ModelError:
        said = str(error).replace(self._key or "\0", "[key]")[:400]
        match getattr(error, "status_code", None):
            case 401 | 403:
                return ModelSetupError(f"The server refused the key for {self.name}. Check OPENAI_API_KEY. {said}")
            case 404:
                return ModelSetupError(f"The server knows no model {self.name!r}, or base_url is wrong. {said}")
            case 400 | 413:  # some servers give no reason
                return ModelError(
                    f"The server refused the request. Either the prompt ({len(prompt):,} characters) is too long "
                    f"for {self.name}, or it takes no such setting (try temperature=None). {said}"
                )
            case None:
                return ModelError(f"The server of {self.name} could not be reached, or sent no answer. {said}")
            case status:
                return ModelError(f"The server of {self.name} answered with status {status}. {said}")


@cache
def _client(address: str | None, key: str, timeout: float, retries: int) -> Any:
    import openai

    return openai.OpenAI(base_url=address, api_key=key, timeout=timeout, max_retries=retries)
