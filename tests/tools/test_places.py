import pytest

from tools.places import Gazetteer, find_place, find_zone


@pytest.fixture(scope="module")
def gazetteer():
    return Gazetteer()


@pytest.mark.parametrize(
    ("text", "name", "zone"),
    [
        ("london uk", "London", "Europe/London"),
        ("London, Ontario", "London", "America/Toronto"),
        ("Paris, Texas", "Paris", "America/Chicago"),
        ("Portland, OR", "Portland", "America/Los_Angeles"),
        ("portland maine usa", "Portland", "America/New_York"),
        ("München", "Munich", "Europe/Berlin"),
        ("Munich, Bavaria, Germany", "Munich", "Europe/Berlin"),
        ("Zurich", "Zürich", "Europe/Zurich"),
        ("NYC", "New York City", "America/New_York"),
        ("São Paulo", "São Paulo", "America/Sao_Paulo"),
        ("Roma", "Rome", "Europe/Rome"),
        ("Saint Petersburg, FL", "St. Petersburg", "America/New_York"),
        ("Washington, D.C.", "Washington", "America/New_York"),
        ("New Zealand", "New Zealand", "Pacific/Auckland"),
        ("New Mexico", "New Mexico", "America/Denver"),
        ("Georgia, USA", "Georgia", "America/New_York"),
    ],
)
def test_places_are_found_as_people_write_them(gazetteer, text, name, zone):
    place = gazetteer.find(text)
    assert (place.name, place.zone) == (name, zone)


@pytest.mark.parametrize("text", ["Narnia", "Paris, Narnia", "London, Japan", "the", "sun", ",", "?", "\x00"])
def test_nothing_is_guessed(gazetteer, text):
    assert gazetteer.find(text) is None


def test_the_largest_of_a_name_wins():
    place = find_place("London")
    assert (place.country, round(place.latitude), round(place.longitude)) == ("United Kingdom", 52, 0)


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("europe/london", "Europe/London"),
        ("utc", "UTC"),
        ("America / New York", "America/New_York"),
        ("UTC+2", "Etc/GMT-2"),
        ("EST", "America/New_York"),
        ("../UTC", None),
        ("Europe", None),
        ("", None),
    ],
)
def test_zones_are_found_as_people_type_them(text, zone):
    assert find_zone(text) == zone
