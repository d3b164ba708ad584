"""`python -m covey`, for where the `covey` script is not on the path."""

from covey.cli import script

if __name__ == "__main__":
    raise SystemExit(script())
