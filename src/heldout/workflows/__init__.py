"""The commands, each written as the list of its steps."""
