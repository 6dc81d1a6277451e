"""All the options of `run`."""

from dataclasses import dataclass
from typing import Any

from heldout.options.base import option
from heldout.options.preparing import PrepareOptions
from heldout.options.splitting import SplitOptions


@dataclass(frozen=True, kw_only=True)
class RunOptions(PrepareOptions, SplitOptions):
    metric: str | None = option(None, "What selection optimises. Default: roc_auc, log_loss or rmse.", "Models")
    model: tuple[Any, ...] = option(
        (), "Compare only this family, such as boosting, or fix a setting: polynomial:degree=2.", "Models", objects=True
    )
    pick: str = option(
        "best", "Take the best, or the simplest that cannot be told from it.", "Models", choices=("best", "simplest")
    )
    time_limit: float | None = option(None, "Seconds after which the search stops.", "Models", float, low=0.001)
    jobs: int | None = option(None, "Fits side by side. Default: one per core.", "Computing", int, low=1)
    cluster: Any = option(None, "Address of a Dask scheduler to fit on.", "Computing", objects=True)

    @property
    def needs_features(self) -> bool:
        """The baseline alone reads no column."""
        return not self.model or any(not isinstance(each, str) or each != "baseline" for each in self.model)
