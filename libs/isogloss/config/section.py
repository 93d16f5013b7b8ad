"""What all sections of the settings share."""

import codecs
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"'{name}' is not an encoding that Python knows") from None


Encoding = Annotated[str, AfterValidator(_known_encoding)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
