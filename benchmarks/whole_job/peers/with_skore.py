"""skore: a linear model, a forest and boosting on skrub's default preparation; five folds; the best is refitted."""

import job
from sklearn import ensemble, linear_model
from skore import CrossValidationReport
from skrub import tabular_pipeline

if job.regression:
    kinds = linear_model.Ridge, ensemble.RandomForestRegressor, ensemble.HistGradientBoostingRegressor
else:
    kinds = linear_model.LogisticRegression, ensemble.RandomForestClassifier, ensemble.HistGradientBoostingClassifier
features, truth = job.train.drop(columns=job.target), job.train[job.target]


def validation_loss(pipeline):
    metrics = CrossValidationReport(pipeline, features, truth, splitter=5, n_jobs=-1).metrics
    return (metrics.rmse if job.regression else metrics.log_loss)(aggregate="mean").to_numpy().item()


best = min((tabular_pipeline(kind(random_state=0)) for kind in kinds), key=validation_loss)
job.write_from(best.fit(features, truth))
