"""Files, folders, what they include, and what must not be read."""

from pathlib import Path

import pytest

from derivations.notes.sources import limits
from derivations.notes.sources.document import Maths
from derivations.notes.sources.loading import load

BODY = "\\documentclass{article}\n%s\n\\begin{document}\n%s\n\\end{document}\n"
MATHJAX = 'window.MathJax = {tex: {macros: {\na: ["{#1}", 1],\nb: "B",\n// b: "old"\n}}, options: {b: "no macro"}};'


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    (tmp_path / "course").mkdir()
    monkeypatch.chdir(tmp_path / "course")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode() if isinstance(text, str) else text)


def formulas(*paths):
    return [
        (p.source.path, p.text)
        for document in load(paths)
        for p in document.pieces
        if isinstance(p, Maths) and document.reports(p.source.path)
    ]


def problems(*paths):
    return [(p.severity, p.code, str(p.place)) for document in load(paths) for p in document.problems]


def test_included_files_are_read_in_place_and_once():
    write({"main.tex": BODY % (r"\usepackage{amsmath,own}", r"$a$\include{ch/one}\input ch/two $d$")})
    write({"own.sty": r"\def\b{B} $no$", "ch/one.tex": r"$\b$", "ch/two.tex": "$c$"})
    assert formulas(".") == [("main.tex", "a"), ("ch/one.tex", "B"), ("ch/two.tex", "c"), ("main.tex", "d")]
    assert problems(".") == []


@pytest.mark.parametrize(
    ("chapter", "around"),
    [
        ("ch/one.tex", {"main.tex": BODY % (r"\def\b{B}", r"\input{ch/one}"), "z.tex": BODY % (r"\def\b{Z}", "")}),
        ("one.tex", {"main.tex": BODY % (r"\input{setup}", r"\input{moved/first}"), "setup.tex": r"\def\b{B}"}),
        ("ch/one.tex", {"course.sty": r"\newcommand{\b}{B}"}),
        ("one.tex", {"abc.tex": r"\newcommand{\b}{B}"}),
        ("one.Rmd", {"index.Rmd": r"\newcommand{\b}{B}"}),
        ("one.qmd", {"_quarto.yml": "include-in-header: tex/a.tex", "tex/a.tex": r"\newcommand{\b}{B}"}),
        ("one.md", {"myst.yml": "project:\n  math:\n    '\\b': 'B'\n"}),
        ("one.Rmd", {"_output.yml": "includes:\n  in_header: a/b.html", "a/b.html": f"<script>{MATHJAX}</script>"}),
        ("one.qmd", {"_quarto.yml": "include-in-header:\n  - file: b.html", "b.html": r"    <p>\(\def\b{B}\)</p>"}),
        (
            "docs/one.md",
            {"mkdocs.yml": "extra_javascript:\n  - https://x.y/z.js\n  - js/a.js", "docs/js/a.js": MATHJAX},
        ),
        ("one.md", {"conf.py": 'raise SystemExit\nmathjax3_config = {"tex": {"macros": {"b": r"B"}}}'}),
        ("one.md", {"betahat.toml": "macros = ['tex/a.tex']", "tex/a.tex": r"\newcommand{\b}{B}"}),
    ],
)
def test_a_chapter_has_the_macros_of_the_files_around_it(chapter, around):
    write({chapter: r"$\b$", **around})
    assert formulas(chapter) == [(chapter, "B")]


@pytest.mark.parametrize("folder", [".", "ch"])
def test_a_chapter_alone_is_read_within_its_book(folder, monkeypatch):
    write({"betahat.toml": "", "main.tex": BODY % ("", r"\input{part}\def\b{later}"), "other.tex": BODY % ("", "")})
    write({"part.tex": r"\input{ch/one}\input{ch/two}", "ch/one.tex": r"\def\b{B} $a$"})
    write({"ch/two.tex": r"$\b$ \input{ch/three}", "ch/three.tex": "$c$"})
    monkeypatch.chdir(folder)
    name = Path("ch/two.tex").relative_to(folder).as_posix()
    (book,) = load([name])
    assert [piece.text for piece in book.pieces if isinstance(piece, Maths)] == ["a", "B", "c"]
    assert (book.parts[0], [text for _, text in formulas(name)]) == (name, ["B", "c"])


@pytest.mark.parametrize(
    ("name", "marker", "is_comment"),
    [
        ("a.md", "myst.yml", True),
        ("a.md", "_toc.yml", True),
        ("a.md", "_config.yml", False),
        ("a.qmd", "myst.yml", False),
    ],
)
def test_a_percent_sign_opens_a_comment_only_in_a_myst_project(name, marker, is_comment):
    write({f"ch/{name}": "% $a$", marker: ""})
    assert len(formulas(".")) == (0 if is_comment else 1)


def test_scientific_words_own_macros_are_built_in():
    write({"a.tex": BODY % (r"\input{tcilatex}", r"$\tsum\limfunc{Var}$")})
    assert (formulas("a.tex"), problems("a.tex")) == ([("a.tex", r"\sum\operatorname{Var}")], [])


def test_the_bars_of_common_packages_are_built_in_unless_the_document_has_its_own():
    write({"a.tex": BODY % (r"\newcommand{\norm}{N}", r"$\abs*{x} + \norm$")})
    assert formulas("a.tex") == [("a.tex", r"\left| x \right| + N")]


def test_a_whole_document_takes_no_macros_from_its_neighbours():
    write({"one.tex": BODY % ("", r"$\beta$"), "other.sty": r"\renewcommand{\beta}{2}"})
    assert formulas("one.tex") == [("one.tex", r"\beta")]


def test_a_subfile_has_its_main_files_macros_and_does_not_end_it():
    part = BODY.replace("{article}", "[main]{subfiles}") % ("", r"$\b$")
    write({"main.tex": BODY % (r"\def\b{B}", r"\subfile{a} $c$"), "a.tex": part})
    assert formulas(".") == [("a.tex", "B"), ("main.tex", "c")]
    assert formulas("a.tex") == [("a.tex", "B")]


def test_markdown_includes_its_parts():
    write(
        {"a.qmd": "{{< include _p.qmd >}}\n$b$", "_p.qmd": "$a$", "c.Rmd": "```{r, child='d.Rmd'}\n```", "d.Rmd": "$d$"}
    )
    assert formulas(".") == [("_p.qmd", "a"), ("a.qmd", "b"), ("d.Rmd", "d")]


def test_a_cycle_or_a_missing_file_costs_that_input_alone():
    write({"a.tex": "\\input{b}\n\\input{gone} $a$", "b.tex": r"\input{a} $b$"})
    assert formulas(".") == [("b.tex", "b"), ("a.tex", "a")]
    assert problems(".") == [("warning", "include-cycle", "b.tex:1:1"), ("warning", "missing-include", "a.tex:2:1")]


def test_inclusion_that_multiplies_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "INCLUDED_FILES", 50)
    write({f"f{k}.tex": rf"\input{{f{k + 1}}}" * 5 for k in range(15)} | {"f15.tex": "$a$"})
    assert len(formulas("f0.tex")) < 50
    assert {code for _, code, _ in problems("f0.tex")} == {"include-limit"}


@pytest.mark.parametrize("name", ["../secret", "{tmp}/secret.tex", "link", "folder/secret", ".hidden/secret"])
def test_nothing_outside_the_project_is_read(name, tmp_path):
    write({"../secret.tex": "$secret$", ".hidden/secret.tex": "$secret$"})
    write({"a.tex": rf"\input{{{name.format(tmp=tmp_path)}}} $a$"})
    Path("link.tex").symlink_to("../secret.tex")
    Path("folder").symlink_to("..")
    assert formulas(".") == [("a.tex", "a")]
    assert problems("a.tex") == [("warning", "outside-project", "a.tex:1:1")]


def test_macros_are_not_taken_through_a_link_to_the_outside():
    write({"../secret.sty": r"\def\b{secret}", "a.tex": r"$\b$"})
    Path("own.sty").symlink_to("../secret.sty")
    assert formulas("a.tex") == [("a.tex", r"\b")]


def test_a_folder_leaves_out_what_is_hidden_built_or_excluded():
    write(dict.fromkeys(["a.md", ".ipynb_checkpoints/a.md", "_build/a.md", "old/a.md", "b.draft.md"], "$a$"))
    write({"betahat.toml": "exclude = ['old/', '*.draft.md']"})
    assert formulas(".") == [("a.md", "a")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_way_a_file_was_saved_changes_nothing(encoding, newline):
    write(
        {
            "a.md": "# La régression\n\nL’écart à la moyenne est déjà centré : $a =\nb$\n".replace(
                "\n", newline
            ).encode(encoding)
        }
    )
    (maths,) = (piece for piece in load(["a.md"])[0].pieces if isinstance(piece, Maths))
    assert (maths.text.split(), str(maths.place(2))) == (["a", "=", "b"], "a.md:3:43")


@pytest.mark.parametrize(
    ("name", "content", "severity", "code", "place"),
    [
        ("a.tex", None, "error", "missing-file", "1:1"),
        ("a.tex", bytes(range(256)) * 4, "error", "binary-file", "1:1"),
        ("a.pdf", b"%PDF-1.5\n", "error", "binary-file", "1:1"),
        ("a.tex", b"", "warning", "empty-file", "1:1"),
        ("a.tex", b"x" * 2000, "error", "oversized-file", "1:1"),
        ("a.ipynb", b'{\n "cells": [,]}', "error", "bad-notebook", "2:12"),
        ("a.ipynb", b"[1]", "error", "bad-notebook", "1:1"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_says_why(name, content, severity, code, place, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1500)
    write({} if content is None else {name: content})
    assert problems(name) == [(severity, code, f"{name}:{place}")]
