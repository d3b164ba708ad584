"""The local web page: a thin front over the jobs and the report."""
