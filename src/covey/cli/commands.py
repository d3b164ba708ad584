"""The commands. Their docstrings are their help."""

from pathlib import Path
from typing import Annotated, Any, get_args

from cyclopts import App, Parameter

from covey.cli.flags import with_flags
from covey.cli.running import assign_files, run_demo, run_job
from covey.jobs import options
from covey.jobs.options import AssignOptions, Job
from covey.text import Language

Files = Annotated[str, Parameter(name="FILE", allow_leading_hyphen=False)]


def _version() -> str:
    from importlib.metadata import version

    return f"covey {version('covey')}"


app = App(
    name="covey",
    help="""Turn a spreadsheet, an order log or a sensor series into segments.

Example: covey table sales.xlsx -k 4 --out out""",
    help_format="plaintext",
    version=_version,
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.register_install_completion_command()


@app.command(sort_key=1)
@with_flags(options.TableOptions)
def table(*files: Files, **keywords: Any) -> int:
    """Segment the rows of an indicator table.

    Example: covey table provinces.xlsx -k 4 --exclude year --out out

    Parameters
    ----------
    files
        CSV, text, Excel or Parquet files, a folder, a pattern, or - for standard input.
    """
    return run_job(options.TableOptions, files, keywords)


@app.command(sort_key=4)
@with_flags(AssignOptions)
def assign(model: Path, /, *files: Files, **keywords: Any) -> int:
    """Place new data in the segments of a saved model.

    Example: covey assign out/model.json next_month.csv --out next

    Parameters
    ----------
    model
        A model.json, or the result folder that holds it.
    files
        The new data, with the columns that the model was fitted on.
    """
    return assign_files(model, files, keywords)


@app.command(sort_key=5)
def demo(
    job: Job | None = None, /, *, out: Path = Path("covey-demo"), lang: Language = "en"
) -> int:
    """Run a job, or all three, on generated data.

    Example: covey demo rfm --out out

    Parameters
    ----------
    job
        The job to show.
    out
        Folder for the data and the results.
    lang
        Language of the reports.
    """
    folders = {job: out} if job else {each: out / each for each in get_args(Job)}
    return max(run_demo(each, folder, lang) for each, folder in folders.items())
