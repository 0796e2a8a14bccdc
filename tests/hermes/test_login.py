import json
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlsplit

import pytest

from hermes.keeping import Profile
from hermes.login import log_in, log_out
from hermes.tokens import current
from hermes.wire import PluginError, origin_of
from tests.standins.server import Response, StandIn


def test_a_login_is_the_owners_alone_replaces_the_last_and_ends_with_logout(profile, lender, consent):
    first = profile.grant()
    second = log_in(profile, None, consent)

    assert lender.refresh == {second.refresh_token} != {first.refresh_token}
    assert lender.sent("/registration")[0].json()["token_endpoint_auth_method"] == "none"
    modes = {path.name: path.stat().st_mode & 0o777 for path in profile.home.rglob("*")}
    assert modes == {"penny": 0o700, "auth.json": 0o600, "address": 0o600, "lock": 0o600}
    assert second.access_token not in repr(second)

    assert log_out(profile)
    assert not lender.refresh and not profile.token_file.exists()


def test_logout_removes_the_tokens_though_penny_is_down(profile, lender):
    lender.close()

    assert not log_out(profile)
    assert not profile.token_file.exists()


def test_stray_visits_to_the_callback_neither_end_nor_stall_the_login(hermes_home, lender, consent):
    def browse(link):
        callback = dict(parse_qsl(urlsplit(link).query))["redirect_uri"]
        with socket.create_connection(("127.0.0.1", urlsplit(callback).port)):
            assert consent(callback, params={"code": "other", "state": "wröng"}).status_code == 400
            assert consent(callback.replace("callback", "favicon.ico")).status_code == 400
            assert consent(link).status_code == 200

    assert log_in(Profile(hermes_home), lender.url, browse).access_token in lender.access


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ({"error": "access_denied"}, "You declined"),
        ({"iss": "https://other.invalid"}, "another server"),
        ({"code": "", "error": "SAID BY THE SERVER"}, "turned the login down"),
        ({"state": "forged"}, "Nobody answered within 0.05 seconds"),
    ],
)
def test_a_login_that_fails_leaves_the_last_one_standing(profile, lender, consent, answer, told):
    before, lender.callback = profile.grant(), answer

    with pytest.raises(PluginError, match=told) as failure:
        log_in(profile, None, consent, seconds=0.05)

    assert profile.grant() == before and not lender.sent("/token") and "SAID" not in str(failure.value)


def test_no_part_of_the_login_may_lie_on_another_origin(hermes_home, lender, consent):
    with StandIn() as other:
        for document in (lender.metadata, lender.resource):
            for name, own in list(document.items()):
                document[name] = [other.url] if isinstance(own, list) else other.url
                with pytest.raises(PluginError, match="go elsewhere"):
                    log_in(Profile(hermes_home), lender.url, consent)
                document[name] = own
        assert not other.requests and not lender.sent("/registration")

        with pytest.raises(PluginError, match="offers no login"):
            log_in(Profile(hermes_home), other.url, consent)


def test_plain_http_is_for_loopback_only():
    assert origin_of("HTTP://LocalHost:9090/mcp") == "http://localhost:9090"
    assert origin_of("http://[::1]:9090/") == "http://[::1]:9090"
    assert origin_of("https://penny.example:443") == "https://penny.example"
    for url in ("http://192.0.2.1:9090", "http://127.0.0.1.example", "http://localhost.example"):
        with pytest.raises(PluginError, match="this machine only"):
            origin_of(url)
    for url in ("", "penny", "file:///etc", "http://[::1", "https://a:b", "https://a\n.example", "https://u:pw@a"):
        with pytest.raises(PluginError, match="address"):
            origin_of(url)


def test_conversations_that_renew_at_once_spend_the_refresh_token_once(profile, lender, consent):
    lender.lifetime = 0
    stale = log_in(profile, None, consent)
    lender.lifetime, lender.requests[:] = 3600, []
    lender.faults["/token"] = lambda request: time.sleep(0.1) or lender.soundly(request)

    with ThreadPoolExecutor(4) as pool:
        grants = set(pool.map(lambda _: current(Profile(profile.home), 10), range(4)))

    assert grants == {profile.grant()} and len(lender.sent("/token")) == 1
    assert lender.refresh == {profile.grant().refresh_token} != {stale.refresh_token}


def test_a_renewal_that_fails_says_why_and_loses_nothing(profile, lender, consent):
    lender.lifetime = 0
    stale = log_in(profile, None, consent)
    for reply in (Response("Oops", 500), Response.json({"access_token": "line\r\nbreak"})):
        lender.faults["/token"] = lambda _, reply=reply: reply
        with pytest.raises(PluginError, match="no usable token"):
            current(profile, 10)
    with profile.locked(1), pytest.raises(PluginError, match="Another conversation"):
        current(profile, 0.05)
    assert profile.grant() == stale

    lender.faults.clear()
    lender.refresh.clear()
    with pytest.raises(PluginError, match=r"ended this profile's login.*penny_auth\.py login"):
        current(profile, 10)


def test_a_reader_never_sees_half_a_token_file(profile):
    grant = profile.grant()
    writer = threading.Thread(target=lambda: [profile.keep(grant) for _ in range(10)])
    writer.start()
    while writer.is_alive():
        assert profile.grant() == grant


def test_tokens_that_were_copied_exposed_damaged_or_meant_for_another_address_are_not_used(profile, lender):
    def refused(profile, cause):
        with pytest.raises(PluginError, match=f"{cause}.*login --home") as failure:
            current(profile, 10)
        assert grant.access_token not in str(failure.value)

    grant, saved = profile.grant(), json.loads(profile.token_file.read_text())
    clone = Profile(shutil.copytree(profile.home, profile.home.with_name("clone")))
    refused(clone, "another profile")
    assert not log_out(clone)

    (profile.home / "penny/address").write_text("https://moved.invalid")
    refused(profile, "address has changed")
    profile.token_file.chmod(0o644)
    refused(profile, "Others may read")
    for damage in ([], {}, saved | {"expires_at": "soon"}, saved | {"token_endpoint": "https://other.invalid"}):
        profile.token_file.write_text(json.dumps(damage))
        refused(profile, "damaged")
    assert not lender.requests
