"""The whole job, from a CSV file to test predictions: heldout beside its peers on the same splits."""
