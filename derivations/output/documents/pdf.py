"""A LaTeX file as PDF, through a TeX engine on PATH."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from derivations.errors import InputError

_BATCH = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error")
_ENGINES = {"pdflatex": _BATCH, "xelatex": _BATCH, "lualatex": _BATCH, "tectonic": ("--untrusted", "--keep-logs")}


def compile_latex(source: str) -> tuple[bytes, str]:
    """Return the PDF and the log of a whole LaTeX file. Raises InputError if there is no TeX engine, or if it fails."""
    engine = next(filter(shutil.which, _ENGINES), None)
    if engine is None:
        raise InputError(
            f"PDF needs a TeX engine on PATH ({', '.join(_ENGINES)}), and there is none; "
            "write an .html file instead, and print it from a browser"
        )
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "document.tex").write_text(source, encoding="utf-8")
        log = _run(engine, folder)
        # A table learns the widths of its columns from the run before, and a deck its outline and number of frames.
        if "Rerun LaTeX" in log or (folder / "document.nav").exists():
            log = _run(engine, folder)
        return (folder / "document.pdf").read_bytes(), log


def _run(engine: str, folder: Path) -> str:
    command = [engine, *_ENGINES[engine], "document.tex"]
    # With a fixed date, the same document gives the same bytes.
    dated = {"SOURCE_DATE_EPOCH": "0"} | dict(os.environ)
    run = subprocess.run(command, cwd=folder, env=dated, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    log = (run.stdout + run.stderr).decode(errors="replace")
    if run.returncode or not (folder / "document.pdf").exists():
        cause = next((line for line in log.splitlines() if line.startswith(("!", "error"))), "it wrote no PDF")
        raise InputError(f"{engine} failed: {cause.lstrip('! ')}; write a .tex or .html file instead")
    return log
