"""What every group of settings shares."""

from pydantic import BaseModel, ConfigDict


class Group(BaseModel):
    model_config = ConfigDict(
        frozen=True, alias_generator=str.upper, populate_by_name=True, use_attribute_docstrings=True
    )
