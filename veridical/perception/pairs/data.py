"""How two images compare. Plain data."""

from pydantic import BaseModel


class Comparison(BaseModel, frozen=True):
    pass
