"""How the Bot API reads a request, and words a refusal."""

import email
import email.policy
import json
from urllib.parse import parse_qsl

from tests.standins.server import Response

_JSON_FIELDS = ("allowed_updates", "commands", "link_preview_options", "reaction", "reply_markup", "reply_parameters")


class Refusal(Exception):
    def __init__(self, status, description, **parameters):
        body = {"ok": False, "error_code": status, "description": description}
        self.response = Response.json(body | ({"parameters": parameters} if parameters else {}), status)


def bad(description):
    return Refusal(400, f"Bad Request: {description}")


class Upload(bytes):
    name: str


def _typed(value, file_name):
    if not file_name:
        return value.decode()
    upload = Upload(value)
    upload.name = file_name
    return upload


def fields_of(request):
    """A form, with JSON inside some of its fields."""
    kind = request.headers.get("Content-Type", "")
    if kind.startswith("multipart/"):
        form = email.message_from_bytes(
            f"Content-Type: {kind}\r\n\r\n".encode() + request.body, policy=email.policy.HTTP
        )
        parts = {part.get_param("name", header="Content-Disposition"): part for part in form.iter_parts()}
        fields = {name: part.get_payload(decode=True) for name, part in parts.items()}
        fields = {name: _typed(value, parts[name].get_filename()) for name, value in fields.items()}
    else:
        fields = dict(parse_qsl(request.body.decode()))
    return {name: json.loads(value) if name in _JSON_FIELDS else value for name, value in fields.items()}
