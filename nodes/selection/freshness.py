"""Whether a page is too old for the question."""

import re
from datetime import date

from nodes.planning.dates import MAX_AGE
from nodes.state import Lookup


def is_outdated(title: str, published: date | None, lookup: Lookup, today: date) -> bool:
    """A year in the title counts for more than the page's date: listings are often written once and kept up."""
    if not lookup.recency:
        return False
    start = min(lookup.period.first, today) if lookup.period else today
    cutoff = start - MAX_AGE[lookup.recency]
    years = [int(year) for year in re.findall(r"\b20\d\d\b", title) if year not in lookup.crux]
    if lookup.period and years:
        return max(years) < start.year
    return published is not None and published < cutoff
