from datetime import UTC, datetime

import pytest

from core.errors import InputError
from nodes.mail.citing import described
from nodes.mail.planning import MailPlan, amended
from nodes.mail.rules import errand_in
from nodes.mail.speech import asks_about_mail

NOW = datetime(2026, 8, 5, 10, 0, tzinfo=UTC)


def test_plain_requests_are_heard_and_talk_of_mail_is_not():
    requests = [
        "any mail from the bank?",
        "Check my inbox for the ferry booking",
        "do I have any unread emails?",
        "did I get an email from Tom yesterday",
        "what's in my inbox?",
        "summarise my unread mail",
        "did the landlord email me?",
        "find the invoice in my email",
        "what did Anna's last email say?",
        "reply to the email from Tom saying yes",
        "reply to that mail saying yes",
        "draft an email to tom@work.example about Friday",
        "who emailed me today?",
        "is there an email from the tax office?",
        "what emails did I get today?",
        "has Priya replied to my email?",
        "what did Priya say in her email?",
        "what's the wifi code in the email from the hotel?",
        "when is my flight? check my email",
        "read my last 3 emails",
        "any mail about a holiday?",
        "reply to Priya's email saying that sounds good",
    ]
    others = [
        "any email clients for Linux?",
        "check my email for typos: Dear Tom, thansk",
        "check my email for grammar",
        "check my email address is valid",
        "how do I check my email on an iPhone?",
        "is there any mail delivery on Sunday?",
        "is there any mail on bank holidays?",
        "write an email to my boss asking for leave",
        "draft a reply to this email: Dear Ada",
        "reply to the email from Tom below\nDear Ada",
        "what is inbox zero?",
        "who invented email?",
        "did you email me?",
        "I hate my inbox",
        "is there any mail on Christmas Eve?",
        "do I get an email from Apple for every purchase?",
        "any email with a link is spam, right?",
        "check my email: Hi Tom, may I come late?",
        "read my email and tell me if it sounds rude",
    ]
    assert [text for text in requests if not asks_about_mail(text)] == []
    assert [text for text in others if asks_about_mail(text)] == []


@pytest.mark.parametrize(
    ("text", "task", "search"),
    [
        ("any mail from the bank?", "search", "mail from “bank”"),
        ("what did Anna's last email say?", "search", "mail from “Anna”"),
        ("did the landlord email me about the boiler?", "search", "mail from “landlord” that mentions “boiler”"),
        ("mail from a.b@c.example yesterday", "search", "mail from “a.b@c.example” on 4 August 2026"),
        ("invoices from last week", "search", "mail that mentions “invoices” since 27 July 2026 up to 2 August 2026"),
        ("invoices before March", "search", "mail that mentions “invoices” up to 28 February 2026"),
        ("tax between May and June", "search", "mail that mentions “tax” since 1 May 2026 up to 30 June 2026"),
        ('find the mail with subject "Deck plan"', "search", "mail with “Deck plan” in its subject"),
        ("summarise my unread mail", "search", "unread mail"),
        ("any mail from Will since Monday?", "search", "mail from “Will” since 3 August 2026"),
        ("any mail from IT?", "search", "mail from “IT”"),
        ("when is my flight in March?", "search", "mail that mentions “flight”"),
        ("mail from school about the trip on 12 September", "search", "mail from “school” that mentions “trip”"),
        ("reply to Tom that Friday suits me", "reply", "mail from “Tom”"),
        ("reply from Tom?", "search", "mail from “Tom” that mentions “reply”"),
        ("draft contract?", "search", "mail that mentions “draft contract”"),
        ("email a@b.example saying hello", "draft", "mail"),
        ("any new mail?", "list", "unread mail"),
        ("who emailed me today?", "list", "mail on 5 August 2026"),
        ("what's in my spam folder?", "list", "mail"),
        ("which folders do I have?", "folders", "mail"),
        ("reply to Tom about the lease saying fine", "reply", "mail from “Tom” that mentions “lease”"),
        ("draft a reply to the mail from the bank: thanks", "reply", "mail from “bank”"),
    ],
)
def test_the_rules_alone_make_a_plan(text, task, search):
    errand = errand_in(text, NOW)
    assert (errand.task, described(errand.query)) == (task, search)


@pytest.mark.parametrize(
    ("order", "cc", "subject", "saying"),
    [
        ("to a@b.example, cc c@d.example, about rent saying ask e@f.example", 1, "Rent", "ask e@f.example"),
        ("to a@b.example about the bill from e@f.example saying hi", 0, "The bill from e@f.example", "hi"),
        ("to a@b.example that e@f.example has the key", 0, "", "e@f.example has the key"),
        ("about rent to a@b.example cc: c@d.example: It is paid", 1, "Rent", "It is paid"),
        ("to a@b.example, subject: Rent, saying hi", 0, "Rent", "hi"),
        ('to Al <a@b.example> with subject "Re: rent" saying hi', 0, "Re: rent", "hi"),
    ],
)
def test_an_address_in_the_subject_or_text_of_a_draft_is_no_recipient(order, cc, subject, saying):
    errand = errand_in(f"draft a mail {order}", NOW)
    assert (errand.to, errand.cc) == (["a@b.example"], ["c@d.example"] * cc)
    assert (errand.subject, errand.saying) == (subject, saying)


@pytest.mark.parametrize(
    "text", ["draft a mail to a@b.example bcc c@d.example saying hi", "delete Tom's mail", "mark as read", "send it"]
)
def test_what_she_cannot_do_is_left_to_the_mail_program(text):
    with pytest.raises(InputError, match="in your mail program"):
        errand_in(text, NOW)


def test_the_model_sorts_the_owners_words_and_adds_none():
    def planned(text, **fields):
        proposal = MailPlan(**dict.fromkeys(MailPlan.model_fields, "") | {"task": "search"} | fields)
        errand = amended(errand_in(text, NOW), proposal, text, NOW)
        return errand.task, described(errand.query)

    made_up = {"task": "reply", "words": "ferry lottery", "sender": "Tom", "when": "yesterday"}
    assert planned("when does my ferry leave?", **made_up) == ("search", "mail that mentions “ferry”")
    german = planned("Was schrieb Jörg gestern zur Fähre?", words="Fähre", sender="Jörg", when="yesterday")
    assert german == ("search", "mail from “Jörg” that mentions “Fähre” on 4 August 2026")
