"""What every group of settings has in common."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """A group of settings that cannot be changed once made, and that refuses a misspelt name.

    The docstring of each field is written for users: `make docs` copies it into the protocol's reference
    page. The fields stand in `protocol.yaml` in the order in which they are declared.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,  # YAML reads a label or a header such as 1 as a number.
        allow_inf_nan=False,
    )
