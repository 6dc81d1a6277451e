"""Files and frames to typed columns and their schema."""
