import pytest

from core.errors import SettingsError

UUID = "aaaaaaaa-0000-4000-8000-000000000002"


def test_channels_are_known_by_their_credentials_and_narrowed_by_name(configure):
    assert configure().channels == []
    assert configure(SIGNAL_NUMBER="+15550100001", TELEGRAM_BOT_TOKEN="1:a").channels == ["signal", "telegram"]
    assert configure(CHANNEL_TYPE="Telegram").channels == ["telegram"]
    assert configure(CHANNEL_TYPE="none").channels == []


def test_numbers_are_read_as_people_write_them(configure):
    settings = configure(
        SIGNAL_NUMBER="+44 (0)7700 900-123", SIGNAL_OWNER=f"+1 555 010 0002 +15550100003; {UUID.upper()}"
    )
    assert (settings.signal_number, settings.signal_owner) == ("+447700900123", ("+15550100002", "+15550100003", UUID))
    assert configure(TELEGRAM_ALLOWED_PEERS="12, 34").telegram_allowed_peers == ("12", "34")


@pytest.mark.parametrize(
    ("name", "value", "cure"),
    [
        ("CHANNEL_TYPE", "discord", "DISCORD_BOT_TOKEN is not set"),
        ("SIGNAL_OWNER", "07700 900123", "country code"),
        ("TELEGRAM_ALLOWED_PEERS", "@ada", "numeric id"),
    ],
)
def test_a_bad_one_names_its_cure(configure, name, value, cure):
    with pytest.raises(SettingsError, match=cure):
        configure(**{name: value})
