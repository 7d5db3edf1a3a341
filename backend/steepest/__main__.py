from steepest.cli import app

app(prog_name="steepest")
