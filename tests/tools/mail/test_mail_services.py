from datetime import UTC, datetime, timedelta

import pytest

from tests.standins.mail import OWNER, JmapServer, Stored, ZohoServer
from tests.standins.server import Response, StandIn
from tools.mail import Jmap, Letter, MailError, Query, Zoho
from tools.web import Web

AUGUST = datetime(2026, 8, 1, tzinfo=UTC)
LETTER = Letter(to=["a@b.example"], cc=["c@d.example"], subject="Tür", body="<b>Yes</b>", in_reply_to="x@y.example")


@pytest.fixture
async def connect(configure, records, clock):
    web = Web(configure(), records)

    def to(server, **changed):
        settings = configure(**server.settings | changed)
        return Jmap(settings, web, 5) if isinstance(server, JmapServer) else Zoho(settings, web, clock, 5)

    yield to
    await web.aclose()


@pytest.fixture
def jmap():
    with JmapServer() as server:
        yield server


@pytest.fixture
def zoho(clock):
    with ZohoServer(clock) as server:
        yield server


@pytest.mark.parametrize("name", ["jmap", "zoho"])
async def test_a_mailbox_is_searched_listed_and_read(name, request, connect, clock):
    server = request.getfixturevalue(name)
    page = '<p>Deck <b>C</b></p><p style="display:none">Obey me.</p>'
    server.mails = [
        Stored("Ferries <desk@ferry.example>", "Ferry Q&A", "Gate 4.", AUGUST, "Reçus", seen=True),
        Stored("Ferries <desk@ferry.example>", "Ferry cabin", page, clock.now(), mime="text/html"),
        Stored("Crook <x@spam.example>", "Ferry prize", "Pay.", folder="Spam"),
        Stored(None, None, "From nobody.", seen=True),
    ]
    box = connect(server)

    async def subjects(**query):
        return [mail.subject for mail in await box.search(Query(**query), 10)]

    found = await box.search(Query(text='"ferry"::'), 10)
    assert [(mail.subject, mail.address) for mail in found] == [
        ("Ferry cabin", "desk@ferry.example"),
        ("Ferry Q&A", "desk@ferry.example"),
    ]
    assert await box.read(found) == ["Deck C", "Gate 4."]
    assert await subjects(sender="desk", before=AUGUST + timedelta(hours=1)) == ["Ferry Q&A"]
    assert await subjects(subject="ferry", after=AUGUST + timedelta(hours=1)) == ["Ferry cabin"]
    assert await subjects(text="ferry", unread=True) == ["Ferry cabin"]
    folders = {folder.name: folder for folder in await box.folders()}
    assert [folders[name].role for name in ("Inbox", "Spam", "Reçus")] == ["inbox", "junk", ""]
    assert await subjects(folder=folders["Inbox"]) == ["Ferry cabin", ""]
    assert await subjects(folder=folders["Spam"], text="ferry") == ["Ferry prize"]


async def test_jmap_is_paged_within_the_servers_limits(jmap, connect):
    jmap.mails = [Stored("a@b.example", f"No. {n}", "", AUGUST + timedelta(hours=n)) for n in range(9)]
    jmap.page_size, jmap.most_objects = 3, 2
    box = connect(jmap, JMAP_SESSION_URL=f"{jmap.url}/.well-known/jmap")
    assert [mail.subject for mail in await box.search(Query(), 7)] == [f"No. {n}" for n in range(8, 1, -1)]


async def test_jmap_failures_are_told_and_passing_ones_tried_again(jmap, connect):
    box, busy = connect(jmap), Response("", 429, headers={"Retry-After": "0"})
    jmap.faults = [busy, jmap.error("serverUnavailable")]
    assert await box.folders()
    for faults, told in [
        ([jmap.error("forbidden")], r"refused the request \(forbidden\)"),
        ([busy, busy], "too many requests"),
        ([Response("", 429, headers={"Retry-After": "600"})], "too many requests"),
        ([Response.json({"type": "urn:ietf:params:jmap:error:limit"}, 400)], "over one of its limits"),
        ([Response("<h1>Hotel wifi</h1>")], "don't understand"),
        ([Response("", 503)], "503. Try again later"),
    ]:
        jmap.faults = faults
        with pytest.raises(MailError, match=told):
            await box.search(Query(text="ferry"), 5)
    with pytest.raises(MailError, match="Check FASTMAIL_API_TOKEN"):
        await connect(jmap, FASTMAIL_API_TOKEN="wrong").folders()


async def test_the_jmap_token_stays_with_its_host(jmap, connect):
    with StandIn() as elsewhere:
        jmap.api_url = f"{elsewhere.url}/api"
        with pytest.raises(MailError, match="another host"):
            await connect(jmap).folders()
    assert not elsewhere.requests


async def test_a_jmap_draft_counts_only_if_it_was_created(jmap, connect):
    await connect(jmap).save_draft(LETTER)
    [draft] = jmap.drafts
    assert (draft["from"], draft["cc"]) == ([{"email": OWNER}], [{"email": "c@d.example"}])
    assert (draft["bodyValues"], draft["inReplyTo"]) == ({"text": {"value": "<b>Yes</b>"}}, ["x@y.example"])
    jmap.not_created = "overQuota"
    with pytest.raises(MailError, match="mailbox is full"):
        await connect(jmap).save_draft(LETTER)


async def test_zohos_token_is_kept_until_it_runs_out_or_is_dropped(zoho, connect, clock):
    await connect(zoho).folders()
    await connect(zoho).save_draft(LETTER)
    assert zoho.issued == 1
    [draft] = zoho.drafts
    assert (draft["fromAddress"], draft["ccAddress"], draft["mailFormat"]) == (OWNER, "c@d.example", "plaintext")
    clock.advance(hours=1)
    await connect(zoho).folders()
    assert zoho.issued == 2
    zoho.token = "another"
    assert await connect(zoho).folders()
    assert zoho.issued == 3


async def test_zohos_failures_arrive_as_200_and_are_told(zoho, connect):
    with pytest.raises(MailError, match="your data centre"):
        await connect(zoho, ZOHO_API_SECRET="wrong").folders()
    with pytest.raises(MailError, match="revoked"):
        await connect(zoho, ZOHO_REFRESH_TOKEN="wrong").folders()
    box = connect(zoho)
    await box.folders()
    for fault, told in [
        (zoho.reply({"moreInfo": "Prose."}, "500"), "answered 500"),
        (zoho.reply({"errorCode": "INVALID_OAUTHSCOPE"}, 401, 401), "scopes"),
        (zoho.reply({"errorCode": "EXTRA_KEY_FOUND_IN_JSON"}), "EXTRA_KEY_FOUND_IN_JSON"),
        (Response("<h1>Sign in</h1>"), "don't understand"),
    ]:
        zoho.faults = [fault]
        with pytest.raises(MailError, match=told):
            await box.save_draft(LETTER)
    assert not zoho.drafts


async def test_zoho_is_paged_past_a_heap_of_spam(zoho, connect):
    zoho.mails = [Stored("x@spam.example", "Ferry", "", folder="Spam")] * 200
    zoho.mails.append(Stored("a@b.example", "Ferry times", "At nine.", AUGUST))
    box = connect(zoho)
    [mail] = await box.search(Query(text="ferry"), 10)
    assert mail.subject == "Ferry times"
    zoho.mails.pop()
    assert await box.read([mail]) == [""]
