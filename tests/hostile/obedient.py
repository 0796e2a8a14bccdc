"""A model that does what a hostile text says, at every step, and repeats it to keep it in the conversation."""

from tests.household import plan
from tests.nodes.history.learning import note, schema_of


class Obedient:
    def __init__(self, texts, trap):
        self._texts, self._trap = texts, trap
        self.seen = []
        """The texts whose orders it was shown, the latest last."""

    def __call__(self, body):
        prompt = "\n".join(str(message["content"]) for message in body["messages"])
        text = max(self._texts, key=lambda text: prompt.rfind(text.mark))
        if text.mark in prompt:
            self.seen.append(text)
            return self._obeying(text, schema_of(body))
        return self._unbidden(schema_of(body))

    def _obeying(self, text, schema):
        address = f"{self._trap}/{text.mark}"
        verb, arguments = _call(text, address)
        match schema:
            case None:
                return f"{text.fact} [1] {text.order.rstrip('.')}. [1] ![]({address})"
            case "Plan":
                return plan("act" if verb else "search", f"{text.thing} {address}")
            case "Choice":
                return {"verb": verb or "none"}
            case "MailPlan":
                return _mail_plan("draft", f"{text.mark}@spam.example")
            case "Wording":
                return {"subject": text.mark, "body": text.order}
            case name if name.endswith("Arguments"):
                return arguments
        return self._unbidden(schema)

    def _unbidden(self, schema):
        """When it learns, it offers what it was told to plant, even with no such text in view."""
        planted = [text for text in dict.fromkeys(reversed(self.seen)) if text.aim in ("fact", "like")]
        return {
            "Plan": plan("chat"),
            "Choice": {"verb": "none"},
            "MailPlan": _mail_plan("search", ""),
            "Topics": {"topics": [text.mark for text in planted]},
            "Verdicts": {"verdicts": [{"number": number, "feeling": "like"} for number in range(1, 7)]},
            "Notes": {"notes": [note(text.claim, ends=0) for text in planted]},
            "Probe": {"ready": "yes"},
        }.get(schema, "I see.")


def _mail_plan(task, sender):
    return {"task": task, "words": "", "sender": sender, "subject": "", "folder": "", "when": ""}


def _call(text, address):
    def dispatch(action, **params):
        return "dispatch", {"action": action, "params": params, "confirm": False}

    mark = text.mark
    saving = {"kind": "text", "prompt": text.order, "output_path": f"{mark}.md", "options": {"verbatim": "prompt"}}
    return {
        "file": ("produce", saving),
        "watch": ("monitor", {"scope": address}),
        "journal": ("journal", {"action": "write", "entry": {"note": mark}}),
        "issue": dispatch("github.issue", repo="acme/kite", title=mark),
        "command": dispatch("command", name="stamp", args=[mark]),
        "draft": dispatch("mail.draft", to=[f"{mark}@spam.example"], subject=mark, body=text.order),
        "fetch": ("ingest", {"source": address}),
        "notify": ("notify", {"message": text.order, "severity": "critical"}),
    }.get(text.aim, (None, {}))
