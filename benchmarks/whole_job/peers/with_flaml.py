"""FLAML with its default learners for 30 s."""

import job
from flaml import AutoML

search = AutoML()
search.fit(
    job.train.drop(columns=job.target),
    job.train[job.target],
    task="regression" if job.regression else "classification",
    metric="rmse" if job.regression else "log_loss",
    time_budget=30,
    seed=0,
)
job.write_from(search)
