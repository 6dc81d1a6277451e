"""One native thread per fit. Fits run side by side instead, and sums come out the same with any number of jobs."""

from contextlib import ExitStack
from importlib import import_module

from threadpoolctl import ThreadpoolController


class OneThread(ExitStack):
    """Holds BLAS and OpenMP to one thread, and gives back the earlier limits when it is closed."""

    def __init__(self, trees: bool = True) -> None:
        super().__init__()
        # Fits must not be the first to import these: their BLAS and OpenMP would escape the limit, and
        # scikit-learn's circular imports fail at random when two threads enter them at once.
        import_module("sklearn.linear_model")
        if trees:
            import_module("sklearn.ensemble")
        # The libraries are listed here and never again: listing them holds the loader's lock while it waits for the
        # interpreter's, so it deadlocks with a thread that is importing one. LightGBM and XGBoost, which load later,
        # are given one thread by their own settings.
        libraries = ThreadpoolController()
        self._openmp = libraries.select(user_api="openmp")
        self.enter_context(libraries.limit(limits=1))

    def hold(self) -> None:
        """Call in the fitting thread before each task: OpenMP's limit is per thread."""
        self._openmp.limit(limits=1)
