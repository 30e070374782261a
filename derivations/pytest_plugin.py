"""A pytest plugin that makes a test of each file of notes. Unless asked for, it does nothing and imports nothing."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the options --betahat and --betahat-strict to pytest."""
    group = parser.getgroup("betahat")
    group.addoption("--betahat", action="store_true", help="check the steps in .tex, .md, .Rmd, .qmd and .ipynb notes")
    group.addoption("--betahat-strict", action="store_true", help="as --betahat, and fail on a step that is not proved")


def pytest_configure(config: pytest.Config) -> None:
    """Start collecting files of notes as tests, if one of the options was given."""
    if config.getoption("betahat") or config.getoption("betahat_strict"):
        config.addinivalue_line("markers", "betahat: a file of notes, checked by betahat")
        config.pluginmanager.register(_Collector(), "betahat-notes")


class _Collector:
    """The pytest hooks that find the files of notes and print their summaries."""

    def __init__(self) -> None:
        self.roots: dict[Path, frozenset[Path]] = {}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        """Return a test file for notes, or None for any other file.

        A file that another includes is checked as part of that one, unless the command line names it.
        """
        from derivations.notes.sources.project import NOTES_EXTENSIONS, real_path

        if not file_path.name.lower().endswith(NOTES_EXTENSIONS):
            return None
        session = parent.session
        folder = next((above for above in reversed(file_path.parents) if session.isinitpath(above)), None)
        if session.isinitpath(file_path) or (folder and real_path(file_path) in self._documents(folder)):
            return NotesFile.from_parent(parent, path=file_path)
        return None

    def _documents(self, folder: Path) -> frozenset[Path]:
        """Return the files under the folder that are worth a test: whole documents with maths or an error."""
        from derivations.errors import InputError
        from derivations.notes.sources.document import Maths
        from derivations.notes.sources.loading import load

        if folder not in self.roots:
            try:
                documents = load([folder])
            except InputError as error:
                raise pytest.UsageError(str(error)) from None
            self.roots[folder] = frozenset(
                Path(path).resolve()
                for document in documents
                for path in document.parts or [document.path]
                if any(isinstance(piece, Maths) for piece in document.pieces)
                or any(problem.severity == "error" for problem in document.problems)
            )
        return self.roots[folder]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        """Print each file's counts, conditions and warnings after the tests."""
        reports = [each for outcome in ("passed", "failed", "skipped") for each in terminalreporter.getreports(outcome)]
        summaries = sorted(
            f"{report.nodeid.partition('::')[0]}: {words}"
            for report in reports
            for name, words in report.user_properties
            if name == "betahat"
        )
        if summaries:
            terminalreporter.section("betahat")
            terminalreporter.write_line("\n".join(summaries))


class NotesFile(pytest.File):
    """A file of notes, as pytest collects it. It holds one test."""

    def collect(self) -> list[pytest.Item]:
        """Return the file's one test, marked `betahat`."""
        item = NotesItem.from_parent(self, name="betahat")
        item.add_marker("betahat")
        return [item]


class NotesItem(pytest.Item):
    """The pytest test that runs `betahat check` on the maths in one file of lecture notes."""

    def runtest(self) -> None:
        """Check the maths in the file of notes, and fail the test wherever `betahat check` would fail.

        The test is skipped if nothing failed but no step was proved. The file's counts, conditions and warnings are
        recorded for pytest's final summary.
        """
        from click import unstyle

        from derivations.errors import InputError
        from derivations.notes import baseline, check
        from derivations.output.check import terminal, wording

        path = self.path.relative_to(Path.cwd()) if self.path.is_relative_to(Path.cwd()) else self.path
        try:
            report = check(path, strict=self.config.getoption("betahat_strict") or None)
            baseline.apply(report)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        # pytest shows nothing of a test that passes, so its conditions and warnings go in the summary.
        needs = [f"  {words}" for file in report.files for words in wording.conditional_steps_by_need(file)]
        remarks = (
            []
            if report.failures
            else [*map(wording.printable, needs), *map(unstyle, terminal.warning_diagnostics(report))]
        )
        self.user_properties.append(("betahat", "\n".join([wording.outcome_counts(report.steps), *remarks])))
        if report.lacks_a_proof and not report.failures:
            pytest.skip("no step was proved")
        if report.status:
            pytest.fail(unstyle(terminal.render(report)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        """Return the path, line and name under which pytest reports this test."""
        return self.path, 0, self.path.name
