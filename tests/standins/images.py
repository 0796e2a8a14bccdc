"""A server that draws, in the manner of Ollama or of OpenAI."""

import base64
import io

from PIL import Image

from tests.standins.server import Response, StandIn


def png(width=96, height=64):
    Image.radial_gradient("L").resize((width, height)).convert("RGB").save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


class ImageServer(StandIn):
    """`instead` answers every request for a picture, while it is set."""

    def __init__(self, style="ollama", model="painter", key=None):
        super().__init__()
        self.style, self.model, self.key, self.instead = style, model, key, None

    @property
    def settings(self):
        return {"LLM_IMAGE_MODEL": self.model, "LLM_IMAGE_API_URL": self.url}

    def respond(self, request):
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return self._error(401, f"Incorrect API key: {request.headers.get('Authorization')}")
        if request.path == "/made/1.png":
            return Response(png(), content_type="image/png")
        if request.path != {"ollama": "/api/generate", "openai": "/v1/images/generations"}[self.style]:
            return Response("404 page not found", 404, "text/plain")
        body = request.json()
        if body["model"] != self.model:
            return self._error(404, f"model '{body['model']}' not found")
        return self.instead or (self._generate if self.style == "ollama" else self._generations)(body)

    def _generate(self, body):
        image = base64.b64encode(png(body.get("width", 96), body.get("height", 64))).decode()
        return Response.json({"model": self.model, "image": image, "done": True, "done_reason": "stop"})

    def _generations(self, body):
        if self.model.startswith("gpt-image") and "response_format" in body:
            return self._error(400, "Unknown parameter: 'response_format'.")
        image = png(*map(int, body.get("size", "96x64").split("x")))
        return Response.json({"created": 0, "data": [{"b64_json": base64.b64encode(image).decode()}]})

    def _error(self, status, message):
        return Response.json({"error": message if self.style == "ollama" else {"message": message}}, status)
