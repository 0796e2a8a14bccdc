"""A model server with the habits of llama.cpp, Ollama, vLLM or LM Studio, or with chat completions alone.

The cloud providers are in `providers`.
"""

import json
import re
import threading
import zlib
from collections import deque

from tests.standins.server import Response, StandIn

DIMENSIONS = 64
EVENT_STREAM = "text/event-stream"


def event(value):
    return f"data: {json.dumps(value)}\n\n".encode()


def chunk(finish_reason=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return event({"id": "chat-1", "object": "chat.completion.chunk", "created": 0, "model": "m", "choices": [choice]})


def streamed(*deltas, finish_reason="stop"):
    """A reply made of exactly these deltas, such as `{"reasoning": "Hm."}`. With no `finish_reason`, it breaks off."""
    ending = [chunk(finish_reason), b"data: [DONE]\n\n"] if finish_reason else []
    return Response([*(chunk(**delta) for delta in deltas), *ending], content_type=EVENT_STREAM)


def error(status, message, headers=None, **fields):
    return Response.json({"error": {"message": message, **fields}}, status, headers)


def prompt_tokens(body):
    """A token for each short word, digit and sign, much as real tokenizers have it."""
    return sum(4 + len(re.findall(r"[A-Za-z]{1,8}|\S", str(message["content"]))) for message in body["messages"])


class ModelServer(StandIn):
    """`script` turns a request's body into a reply: text, a dict (sent as JSON text) or a whole `Response`.

    Replies given to `queue` are used first. `chats` holds the body of each chat request. A name in `models` that
    holds "embed" is an embedding model, and one that ends in "cloud" is one of Ollama's remote models.
    """

    def __init__(self, flavour="llama.cpp", window=4096, models=("test-model",), script=None, key=None, loaded=()):
        super().__init__()
        assert flavour in ("llama.cpp", "ollama", "vllm", "lmstudio", "plain")
        self.flavour, self.window, self.key = flavour, window, key
        self.models = [self._full_name(name) for name in models]
        self.loaded = {self._full_name(name) for name in loaded}
        self.script = script or (lambda body: "Hello.")
        self.dimensions = DIMENSIONS
        self.chats = []
        self.truncated = []
        """The requests that Ollama would have cut without a word."""
        self.hung_up = threading.Event()
        self._queued = deque()

    def queue(self, *replies):
        """Each is a reply, or a script for one request."""
        self._queued.extend(replies)

    def endless(self, text="", pause=0.01):
        """A reply that sends `text` again and again. `hung_up` is set when the client leaves."""

        def pieces():
            try:
                while not self.closing.wait(pause):
                    yield chunk(content=text)
            finally:
                self.hung_up.set()

        return Response(pieces(), content_type=EVENT_STREAM)

    def respond(self, request):
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return error(401, f"Invalid API key: {request.headers.get('Authorization')}", type="authentication_error")
        match request.method, request.path, self.flavour:
            case "POST", "/v1/chat/completions", _:
                return self._chat(request.json())
            case "POST", "/v1/embeddings", _:
                return self._embeddings(request.json())
            case "GET", "/v1/models", flavour if flavour != "plain":
                return Response.json({"object": "list", "data": [self._listed(name) for name in self.models]})
            case "GET", "/props", "llama.cpp":
                return Response.json({"default_generation_settings": {"n_ctx": self.window}, "total_slots": 1})
            case "GET", "/api/tags", "ollama":
                return Response.json({"models": [self._tag(name) for name in self.models]})
            case "GET", "/api/ps", "ollama":
                running = [self._tag(name) | {"context_length": self.window} for name in self.loaded]
                return Response.json({"models": running})
            case "POST", "/api/generate", "ollama":
                name = self._full_name(request.json()["model"])
                if name not in self.models:
                    return Response.json({"error": f"model '{name}' not found"}, 404)
                self.loaded.add(name)
                return Response.json({"model": name, "response": "", "done": True, "done_reason": "load"})
            case "GET", "/api/v0/models", "lmstudio":
                return Response.json({"object": "list", "data": [self._studio(name) for name in self.models]})
            case _, _, "lmstudio":
                return Response.json({"error": f"Unexpected endpoint or method. ({request.method} {request.path})"})
        return Response("404 page not found", 404, "text/plain")

    def _full_name(self, name):
        return f"{name}:latest" if self.flavour == "ollama" and ":" not in name else name

    def _listed(self, name):
        own = {
            "llama.cpp": {"owned_by": "llamacpp", "meta": {"n_ctx_train": 131_072}},
            "ollama": {"owned_by": "library"},
            "vllm": {"owned_by": "vllm", "max_model_len": self.window},
            "lmstudio": {"owned_by": "organization_owner"},
        }
        return {"id": name, "object": "model"} | own[self.flavour]

    def _tag(self, name):
        size = re.search(r"([\d.]+[bm])\b", name)
        details = {"family": "bert" if "embed" in name else "llama", "parameter_size": size[1].upper() if size else ""}
        remote = {"remote_host": "https://ollama.example:443"} if name.endswith("cloud") else {}
        return {"name": name, "model": name, "details": details} | remote

    def _studio(self, name):
        state = {"state": "loaded", "loaded_context_length": self.window} if name in self.loaded else {}
        kind = "embeddings" if "embed" in name else "llm"
        return {"id": name, "type": kind, "state": "not-loaded", "max_context_length": 131_072} | state

    def _unknown(self, body):
        if self.flavour in ("llama.cpp", "plain") or self._full_name(body["model"]) in self.models:
            return None
        if self.flavour == "ollama":
            return error(404, f"model '{body['model']}' not found", type="not_found_error")
        return error(404, f"The model `{body['model']}` does not exist.", type="NotFoundError")

    def _overflow(self, body):
        used, window = prompt_tokens(body), self.window
        if self.flavour in ("vllm", "plain"):
            used += body.get("max_tokens", 0)
        if used <= window:
            return None
        if self.flavour == "ollama":
            self.truncated.append(body)
            return None
        if self.flavour == "llama.cpp":
            message = "the request exceeds the available context size, try increasing it"
            return error(400, message, type="exceed_context_size_error", n_prompt_tokens=used, n_ctx=window)
        if self.flavour == "lmstudio":
            message = f"The tokens to keep are more than the context length (n_keep: {used} >= n_ctx: {window})."
            return Response.json({"error": message}, 400)
        return error(400, f"This model's maximum context length is {window} tokens. However, you requested {used}.")

    def _chat(self, body):
        self.chats.append(body)
        if refusal := self._unknown(body) or self._overflow(body):
            return refusal
        self.loaded.add(self._full_name(body["model"]))
        reply = self._queued.popleft() if self._queued else self.script
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, Response):
            return reply
        pieces = re.findall(r"\s*\S{1,8}|\s+", reply if isinstance(reply, str) else json.dumps(reply))
        limit = body.get("max_tokens") or (self.flavour != "ollama" and body.get("max_completion_tokens")) or None
        finish_reason = "length" if limit and len(pieces) > limit else "stop"
        pieces = pieces[:limit]
        usage = {"prompt_tokens": prompt_tokens(body), "completion_tokens": len(pieces)}
        usage["total_tokens"] = sum(usage.values())
        if not body.get("stream"):
            message = {"role": "assistant", "content": "".join(pieces)}
            choice = {"index": 0, "message": message, "finish_reason": finish_reason}
            return Response.json({"object": "chat.completion", "choices": [choice], "usage": usage})
        events = [chunk(role="assistant"), *(chunk(content=piece) for piece in pieces), chunk(finish_reason)]
        if body.get("stream_options", {}).get("include_usage"):
            events.append(event({"object": "chat.completion.chunk", "choices": [], "usage": usage}))
        return Response([*events, b"data: [DONE]\n\n"], content_type=EVENT_STREAM)

    def _embeddings(self, body):
        """Texts that share words lie close together. The vectors are not of unit length."""
        if refusal := self._unknown(body):
            return refusal
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        if not all(isinstance(text, str) and text for text in texts):
            return error(400, "invalid input type")
        data = []
        for index, text in enumerate(texts):
            vector = [0.01] * self.dimensions
            for word in re.findall(r"\w+", text.lower()):
                vector[zlib.crc32(word.encode()) % self.dimensions] += 1
            data.append({"object": "embedding", "index": index, "embedding": vector})
        return Response.json({"object": "list", "data": data, "model": body["model"]})
