"""One native thread per fit. Fits run side by side instead, and sums come out the same with any number of jobs."""

import sys
import threading
from contextlib import ExitStack
from importlib import import_module

from threadpoolctl import ThreadpoolController


class OneThread(ExitStack):
    """Holds BLAS and OpenMP to one thread, and gives back the earlier limits when it is closed."""

    def __init__(self) -> None:
        super().__init__()
        # Fits must not be the first to import these: their BLAS and OpenMP would escape the limit, and
        # scikit-learn's circular imports fail at random when two threads enter them at once.
        for module in ("sklearn.ensemble", "sklearn.linear_model"):
            import_module(module)
        self._lock = threading.Lock()
        self._look()
        self.enter_context(self._libraries.select(user_api="openmp").limit(limits=1))

    def hold(self) -> None:
        """Call in the fitting thread before each task: OpenMP's limit is per thread, and imports add libraries."""
        with self._lock:
            if len(sys.modules) != self._modules:
                self._look()
            self._libraries.select(user_api="openmp").limit(limits=1)

    def _look(self) -> None:
        self._modules = len(sys.modules)
        self._libraries = ThreadpoolController()
        self.enter_context(self._libraries.select(user_api="blas").limit(limits=1))
