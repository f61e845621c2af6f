"""NumPy, which has one thread outside BLAS."""

import numpy as np

from ..numpy_ops import calls

__all__ = ["VERSION", "calls"]

VERSION = np.__version__
