"""scikit-learn's neural network, kept as arrays. It finds slanted borders, which trees need many cuts to follow."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Floats
from heldout.features.sample import Sample
from heldout.models.family import Control, Settings, scaled_truth
from heldout.models.linear import Linear

ROWS_TO_FIT = 200_000
STAGES = ((6e-3, 0.3), (6e-3, 0.3), (1.5e-3, 0.25), (3e-4, 0.15))  # learning rate, share of the passes
FEWEST_PASSES, MOST_PASSES = 7, 60


@dataclass(frozen=True)
class Network:
    """Each layer but the last passes on only what is above 0."""

    layers: tuple[Linear, ...]

    def predict(self, matrix: Floats) -> Floats:
        for layer in self.layers[:-1]:
            matrix = np.maximum(layer.predict(matrix), 0)
        return self.layers[-1].predict(matrix)


def fit_network(sample: Sample, settings: Settings, control: Control) -> Network:
    """A fixed number of steps at a falling rate, so that no rows are set aside to stop on."""
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    sample = sample.at_most(ROWS_TO_FIT, control.seed)
    rows, classifies = len(sample.truth), sample.task != "regression"
    batch = min(int(np.clip(rows // 16, 32, 256)), rows)
    passes = np.clip(settings["steps"] * batch / rows, FEWEST_PASSES, MOST_PASSES)
    network = (MLPClassifier if classifies else MLPRegressor)(
        hidden_layer_sizes=(settings["units"], settings["units"] // 2),
        alpha=settings["penalty"] * batch / rows,
        batch_size=batch,
        warm_start=True,
        n_iter_no_change=MOST_PASSES,
        random_state=np.random.RandomState(control.seed),
    )
    truth, centre, spread = scaled_truth(sample)
    middle = sample.matrix.mean(axis=0)
    inputs = (sample.matrix - middle).astype(np.float32)
    for rate, share in STAGES:
        network.set_params(learning_rate_init=rate, max_iter=round(passes * share))
        network.fit(inputs, truth if classifies else truth.astype(np.float32), sample.weight)
        if control.enough():
            break
    first, second, last = (each.T.astype(float) for each in network.coefs_)
    offsets = [each.astype(float) for each in network.intercepts_]
    return Network(
        (
            Linear(None, first, offsets[0] - first @ middle, False),
            Linear(None, second, offsets[1], False),
            Linear(None, last * spread, offsets[2] * spread + centre, classifies),
        )
    )
