"""Generated data to try each job on: `demo` in `covey.jobs.<job>.demo`."""

from importlib import import_module
from pathlib import Path

from covey.errors import InputError
from covey.jobs.options import Job
from covey.text import Text


def write_demo(job: Job, folder: Path) -> Path:
    """Write the job's demo file, whose name says that it is generated, and return its path."""
    content = import_module(f"covey.jobs.{job}.demo").demo().write_csv().encode()
    path = folder / f"generated-{job}-demo.csv"
    if path.exists() and path.read_bytes() != content:
        raise InputError(Text("jobs.demo_edited", path=str(path)))
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path
