"""The three jobs: a table and options in, a result and a model out."""
