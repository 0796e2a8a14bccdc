"""The one door to the model, and the embedder. Slow libraries are imported late, so importing this is quick."""

import logging

from core.models.choice import ModelStatus, Offer
from core.models.door import Model, Written
from core.models.embedder import Embedder
from core.models.prompt import Prompt, Turn
from core.models.tokens import count_tokens

__all__ = ["Embedder", "Model", "ModelStatus", "Offer", "Prompt", "Turn", "Written", "count_tokens"]

# A command that keeps no log tells of these failures in its own words.
logging.getLogger(__name__).addHandler(logging.NullHandler())
