"""OpenAI, OpenRouter and Anthropic, where their documents say that they differ from a plain model server."""

import re

from tests.standins.model import ModelServer, error, prompt_tokens
from tests.standins.server import Response


class _Provider(ModelServer):
    base = "/v1"

    def __init__(self, *models, **options):
        super().__init__("plain", models=models, key=f"sk-{type(self).__name__}-0123456789", **options)

    @property
    def settings(self):
        prefix = type(self).__name__.upper()
        return {f"{prefix}_API_URL": self.url + self.base, f"{prefix}_API_KEY": self.key}

    def respond(self, request):
        route = request.method, request.path.removeprefix(self.base)
        if route == ("GET", "/models"):
            return self._listing(request)
        if route != ("POST", "/chat/completions"):
            return error(404, "Not found")
        return self._unauthorised(request) or self._refusal(request.json()) or self._chat(request.json())

    def _unauthorised(self, request):
        return None if request.headers.get("Authorization") == f"Bearer {self.key}" else error(401, "Invalid key")

    def _refusal(self, body):
        return None


class OpenAI(_Provider):
    """It lists no windows, and refuses what it does not know."""

    def _listing(self, request):
        data = [{"id": name, "object": "model", "owned_by": "system"} for name in self.models]
        return self._unauthorised(request) or Response.json({"object": "list", "data": data})

    def _refusal(self, body):
        reasons = re.match(r"o\d|gpt-5", body["model"])
        if body["model"] not in self.models:
            return error(404, f"The model `{body['model']}` does not exist.", code="model_not_found")
        if reasons and "max_tokens" in body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if reasons and body.get("temperature", 1) != 1:
            return error(400, "Unsupported value: 'temperature'. Only the default (1) value is supported.")
        unknown = body.keys() & ({"chat_template_kwargs"} if reasons else {"chat_template_kwargs", "reasoning_effort"})
        return error(400, f"Unrecognized request argument supplied: {unknown.pop()}") if unknown else None


class OpenRouter(_Provider):
    """Its list needs no key. A model that ends in `:free` takes no schema, and is not given it."""

    base = "/api/v1"

    def _listing(self, request):
        return Response.json({"data": [self._listed(name) for name in self.models]})

    def _listed(self, name):
        taken = ["max_tokens", "temperature"] + ["response_format", "structured_outputs"] * (not name.endswith(":free"))
        return {"id": name, "context_length": self.window, "supported_parameters": taken}

    def _refusal(self, body):
        return None if body["model"] in self.models else error(400, f"{body['model']} is not a valid model ID")


class Anthropic(_Provider):
    """Only its chat is OpenAI's. It ignores `response_format`."""

    def _listing(self, request):
        if request.headers.get("x-api-key") != self.key:
            return error(401, "invalid x-api-key", type="authentication_error")
        if not request.headers.get("anthropic-version"):
            return error(400, "anthropic-version: header is required", type="invalid_request_error")
        data = [{"type": "model", "id": name, "max_input_tokens": self.window} for name in self.models]
        return Response.json({"data": data, "has_more": False})

    def _unknown(self, body):
        """An alias leaves out the date, and is not listed."""
        known = any(name.startswith(body["model"]) for name in self.models)
        return None if known else error(404, f"model: {body['model']}", type="not_found_error")

    def _overflow(self, body):
        used = prompt_tokens(body)
        return error(400, f"prompt is too long: {used} tokens > {self.window} maximum") if used > self.window else None

    def _chat(self, body):
        return super()._chat({name: value for name, value in body.items() if name != "response_format"})
