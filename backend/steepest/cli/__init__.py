"""The `steepest` command."""

import os

# The matrices here are small or narrow. BLAS threads would only spin beside the step loop's.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import typer

from steepest.cli import check, datasets, scripts, serve, studies

app = typer.Typer(
    help="A gradient-descent laboratory: see, compare and debug optimizers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
studies.add_commands(app)
app.command()(scripts.script)
app.command()(check.check)
app.add_typer(datasets.app, name="datasets")
app.command()(serve.openapi)
