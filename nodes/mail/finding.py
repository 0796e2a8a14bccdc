"""Searches the mailbox, and reads the best of what it finds."""

from collections import Counter
from itertools import chain

from core.markup import escape
from core.messages import Answer
from core.models import Prompt
from core.text import fold, shorten, terms
from nodes.mail.accounts import mailbox
from nodes.mail.citing import address_of, as_page, described
from nodes.mail.state import Errand, MailState
from nodes.personas import persona
from nodes.progress import announce
from nodes.prompts import fill
from nodes.services import Services
from nodes.state import Lookup
from nodes.verify import as_source
from tools.mail import Folder, Mail, Mailbox, Query

MAX_READ = 5

_WIDER_SEARCHES = 3
_MOST_OF_ITS_DAYS = 200
_FOLDERS_SHOWN = 100
_TOKENS_A_TAG = 45
_OTHER_NAMES = {"spam": "junk", "bin": "trash", "deleted": "trash", "draft": "drafts"}


async def list_folders(services: Services, state: MailState) -> MailState:
    return {"reply": Answer(text=_listed(await mailbox(services, state["account"]).folders()))}


async def search(services: Services, state: MailState) -> MailState:
    announce("Looking through your mail…", "searching")
    box, errand = mailbox(services, state["account"]), state["errand"]
    query = errand.query
    if errand.folder or not (query.words or errand.cited):
        name, folders = errand.folder or "inbox", await box.folders()
        if not (folder := _folder_called(name, folders)):
            return {"reply": Answer(text=f"I found no folder “{escape(name)}”. {_listed(folders)}")}
        query = query.model_copy(update={"folder": folder})

    if errand.task == "reply":
        query = query.model_copy(update={"incoming": True})
    limit = _limit(services, errand)
    if errand.cited:
        of_those_days = await box.search(query, _MOST_OF_ITS_DAYS)
        if not (mails := [mail for mail in of_those_days if address_of(mail, state["account"]) in errand.cited]):
            return {"reply": Answer(text="I can't find that mail again. Name its sender or its subject.")}
    else:
        mails = await box.search(query, limit)
    # A reply to a mail that merely comes close would go to the wrong person.
    if widened := not mails and errand.task == "search":
        mails = await _wider(box, query, limit)
    if not mails:
        return {"reply": Answer(text=escape(f"I found no {described(query)}."))}
    return {"errand": errand.but(query=query), "mails": mails, "widened": widened}


async def list_mails(services: Services, state: MailState) -> MailState:
    zone, mails = (await services.now()).tzinfo, state["mails"]
    sources = [as_source(n, as_page(mail, "", state["account"], zone), []) for n, mail in enumerate(mails, 1)]
    lines = "\n".join(f"- {escape(source.title)} [{source.n}]" for source in sources)
    which = f"The newest {len(mails)} of" if len(mails) >= _limit(services, state["errand"]) else "All"
    return {
        "reply": Answer(text=f"{which} your {escape(described(state['errand'].query))}:\n\n{lines}", sources=sources)
    }


async def read(services: Services, state: MailState) -> MailState:
    """Each mail is a part of its own, so that a long one cannot crowd out the others."""
    announce("Reading…", "reading")
    account, topic, parameters = state["account"], state["topic"], services.parameters
    errand, zone = state["errand"], (await services.now()).tzinfo
    mails = state["mails"][:1] if errand.task == "reply" else _best(state["mails"], errand.query, state["widened"])
    bodies = [shorten(body, parameters.email_body_max_length) for body in await mailbox(services, account).read(mails)]
    pages = [as_page(mail, body, account, zone) for mail, body in zip(mails, bodies, strict=True)]
    # Passages of a `memory` lookup are ranked by words alone, and so reach no embedding server.
    lookup = Lookup(kind="document" if await services.embedder.is_local() else "memory", query="", topic=topic[:300])
    task = fill("mail_answer", sources="", now="", text=topic, repair="") + state.get("guidance", "")
    room = await services.model.room(Prompt(persona(services), [], task), parameters.answer_max_tokens)
    return {
        "lookups": [lookup.but(page_ids=[page_id], settled=True) for page_id in await services.memory.pages.add(pages)],
        "evidence_tokens": max(room - _TOKENS_A_TAG * (len(pages) + 3), room // 2),
    }


def _limit(services: Services, errand: Errand) -> int:
    parameters = services.parameters
    return errand.count or (parameters.email_list_limit if errand.task == "list" else parameters.email_search_limit)


async def _wider(box: Mailbox, query: Query, limit: int) -> list[Mail]:
    """Each telling word by itself, anywhere in a mail of any date. Those that hold the most of them come first."""
    others = sorted(f"{query.subject} {query.text}".split(), key=len, reverse=True)
    words = list(dict.fromkeys([*query.sender.split(), *others]))[:_WIDER_SEARCHES]
    searches = [wider for word in words if (wider := Query(text=word, folder=query.folder)) != query]
    found = Counter([mail for wider in searches for mail in await box.search(wider, limit)])
    return sorted(found, key=lambda mail: (found[mail], mail.time), reverse=True)[:limit]


def _best(mails: list[Mail], query: Query, widened: bool) -> list[Mail]:
    """A subject that has the words counts for more than a footer that has them. The first is always read."""
    wanted = set() if widened else set(terms(query.text))
    rest = sorted(mails[1:], key=lambda mail: -len(wanted.intersection(terms(f"{mail.name} {mail.subject}"))))
    return [mails[0], *rest][:MAX_READ]


def _folder_called(name: str, folders: list[Folder]) -> Folder | None:
    wanted = fold(name)
    by_name = (folder for folder in folders if fold(folder.name) == wanted)
    by_role = (folder for folder in folders if folder.role == _OTHER_NAMES.get(wanted, wanted))
    by_end = (folder for folder in folders if fold(folder.name).endswith((f"/{wanted}", f".{wanted}")))
    return next(chain(by_name, by_role, by_end), None)


def _listed(folders: list[Folder]) -> str:
    ordered = sorted(folders, key=lambda folder: (folder.role != "inbox", fold(folder.name)))
    lines = [f"- {escape(shorten(folder.name, 100))}" for folder in ordered[:_FOLDERS_SHOWN]]
    if len(folders) > _FOLDERS_SHOWN:
        lines.append(f"- and {len(folders) - _FOLDERS_SHOWN} more")
    return "Your folders:\n\n" + "\n".join(lines)
