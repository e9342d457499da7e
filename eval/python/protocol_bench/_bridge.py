"""Python values as the JSON text that the Rust code takes."""

import json
from collections.abc import Mapping


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    # NumPy's arrays and scalars, as they come out of a data frame.
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"expected text or JSON data, not {type(value).__name__}")
