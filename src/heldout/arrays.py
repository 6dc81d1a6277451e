"""Names for the kinds of array and plain data that the layers pass around."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Record = dict[str, Any]
Task = Literal["binary", "multiclass", "regression"]
