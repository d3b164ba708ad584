"""The statistics, as plain functions on arrays."""
