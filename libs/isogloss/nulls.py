"""pandas' missing values, for code that expects Python's."""

from typing import TypeVar

import pandas as pd

Values = TypeVar("Values", pd.DataFrame, pd.Series)


def nan_to_none(values: Values) -> Values:
    return values.astype(object).where(values.notna(), None)
