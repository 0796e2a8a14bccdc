import json

from hypothesis import given
from hypothesis import strategies as st

from tools.reading import extract_html


def structured(*scripts, body="<p>Hello.</p>"):
    texts = (script if isinstance(script, str) else json.dumps(script) for script in scripts)
    html = "".join(f'<script type="application/ld+json">{text}</script>' for text in texts) + body
    return extract_html(html.encode(), "https://a.test/").structured


def test_a_recipe_in_a_graph_keeps_its_lists():
    steps = [
        {"@type": "HowToSection", "name": "Dough", "itemListElement": [{"text": "Mix."}, {"text": "<b>Bake</b>."}]}
    ]
    recipe = {
        "@type": ["Recipe"],
        "name": "Scones",
        "recipeYield": [8, "8 scones"],
        "totalTime": "PT1H5M",
        "recipeIngredient": ["250 g flour", "&frac12; tsp salt"],
        "recipeInstructions": steps,
    }
    text = structured({"@graph": [{"@type": "WebPage", "mainEntity": recipe}]}, recipe)
    assert {"- 250 g flour\n- ½ tsp salt", "1. Mix.\n2. Bake."} <= set(text.split("\n\n"))
    assert "8 scones" in text and "1 hour 5 minutes" in text and text.count("# Recipe: Scones") == 1


def test_a_product_is_read_from_sloppy_json_on_a_page_of_scripts():
    script = """//<![CDATA[
    {"@type": "http://schema.org/Product", "name": "Kettle
    2", "offers": [{"price": 12.50, "priceCurrency": "EUR", "availability": "https://schema.org/InStock",},]};
    //]]>"""
    assert structured("{broken", script, body="<div></div>") == "# Product: Kettle 2\n\n- Price: 12.50 EUR (in stock)"


def test_an_event_names_its_weekday_venue_and_cancellation():
    event = {
        "@type": "MusicEvent",
        "name": "Jazz",
        "startDate": "2026-08-08T19:30:00+01:00",
        "eventStatus": "https://schema.org/EventCancelled",
        "location": {"@id": "#hall"},
    }
    text = structured(
        [event, {"@id": "#hall", "@type": "Place", "name": "Pier Hall", "address": {"streetAddress": "1 Quay"}}]
    )
    assert "- Status: cancelled\n- Starts: Saturday 8 August 2026 at 19:30\n- Where: Pier Hall, 1 Quay" in text


def test_a_shop_gives_its_hours():
    hours = {"dayOfWeek": ["https://schema.org/Sunday"], "opens": "10:00:00", "closes": "16:00:00"}
    assert "Sunday 10:00 to 16:00" in structured(
        {"@type": "Bakery", "name": "Crumb", "openingHoursSpecification": hours}
    )


FIELDS = st.sampled_from(
    """@id text offers price priceSpecification location address startDate totalTime recipeInstructions itemListElement
    aggregateRating additionalProperty image datePublished openingHoursSpecification""".split()  # noqa: SIM905
)
VALUES = st.recursive(
    st.sampled_from([None, True, 1.5, "", "x", "http://[", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(["Recipe", "Product", "Event"]), st.dictionaries(FIELDS, VALUES, max_size=5))
def test_fields_of_any_shape_leave_the_rest_readable(kind, fields):
    assert "Still here" in structured(fields | {"@type": kind, "name": "X", "description": "Still here"})
