"""Model families, their plain-data predictors and the model file."""
