"""AutoGluon-Tabular: medium_quality for 120 s, with LightGBM, CatBoost, XGBoost and its forests; no neural nets."""

import tempfile

import job
from autogluon.tabular import TabularPredictor

metric = "root_mean_squared_error" if job.regression else "log_loss"
with tempfile.TemporaryDirectory() as folder:
    predictor = TabularPredictor(job.target, problem_type=job.task, eval_metric=metric, path=f"{folder}/models")
    predictor.fit(job.train, presets="medium_quality", time_limit=120, excluded_model_types=["NN_TORCH", "FASTAI"])
    features = job.test.drop(columns=job.target)
    if job.regression:
        job.write(predictor.predict(features).to_numpy())
    else:
        chances = predictor.predict_proba(features)
        job.write(chances.to_numpy(), chances.columns)
