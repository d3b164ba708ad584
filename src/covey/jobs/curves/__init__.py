"""The curves job: smooth curves from wide or long files, segmented by their course."""
