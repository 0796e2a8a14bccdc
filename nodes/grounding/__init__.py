"""Checks what a model wrote against what was read, with no model of its own. See docs/checking.md."""

from nodes.grounding.claims import Given
from nodes.grounding.links import without_invented_links
from nodes.grounding.review import Failure, Review, review
from nodes.grounding.support import Verdict, check

__all__ = ["Failure", "Given", "Review", "Verdict", "check", "review", "without_invented_links"]
