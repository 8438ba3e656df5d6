"""The command line: argument parsing and printing. Commands import what they need when they run."""

import atexit
import errno
import gc
import io
import re
import sys

import typer

from ernbench.cli import align, analyse, benchmark, score, segment, shared
from ernbench.support import InputError

app = typer.Typer(
    help="Align time series, and benchmark the methods that do so.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("align")(align.align)
app.command("segment")(segment.segment)
app.command("compare")(analyse.compare)
app.command("cluster")(analyse.cluster)
app.command("score")(score.score)
app.command("run")(benchmark.run)
app.command("report")(benchmark.report)
app.command("tune")(benchmark.tune)
app.command("export")(benchmark.export)
app.command("list")(benchmark.list_names)
app.command("fetch")(benchmark.fetch)


def main() -> None:
    """Exit 2 with one line for wrong usage or unusable input, and 1 for a full disk.

    Any other exception is a fault in ernbench or in a method, and keeps its traceback.
    """
    gc.set_threshold(500_000)  # imports make many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a character of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="ernbench")
    except (InputError, OSError) as error:
        text = re.sub(r"[\r\n](?!  --)", " ", shared.in_flags(error))  # answers keep their lines
        print(f"Error: {text}", file=sys.stderr)
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        sys.exit(1 if full else 2)
    finally:
        atexit.register(gc.freeze)  # nor need they be collected at exit
