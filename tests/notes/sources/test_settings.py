"""The author's word, in settings and in comments."""

from pathlib import Path

import pytest

from derivations.errors import InputError
from derivations.notes.sources.document import Directive
from derivations.notes.sources.loading import from_text
from derivations.notes.sources.settings import SettingsFinder

FROZEN = Path(__file__).resolve().parents[2] / "data" / "settings"


def test_the_first_releases_settings_still_open():
    usual, later = (SettingsFinder().find(FROZEN / name, FROZEN) for name in ("week1/a.tex", "week9/a.tex"))
    assert (usual.model, usual.notation, usual.assume, usual.strict) == ("simple", "wooldridge", (), True)
    assert (later.model, later.define, later.assume) == ("hetero", usual.define, (r"\bar{x} = 0",))
    assert [(each.kind, each.first, each.last) for each in usual.lines] == [("skip", 1, 2), ("wrong", 3, 3)]
    assert usual.macros == (FROZEN / "macros.tex",)
    assert usual.excludes(FROZEN / "drafts" / "a.tex")
    assert not usual.excludes(FROZEN / "a.tex")


def test_pyproject_holds_the_same_settings(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.betahat]\nmodel = 'iid'\n")
    assert SettingsFinder().find(tmp_path / "week1" / "a.md", tmp_path).model == "iid"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("modle = 'iid'", "there is no setting 'modle'; did you mean 'model'?"),
        ("model = 'probit'", "there is no model 'probit'; choose one of simple"),
        ("model = 3", "model must be one name"),
        ("strict = 'yes'", "strict must be true or false"),
        ("define = [1]", "define must be text"),
        ("assume = 'nice errors'", "assume takes a relation"),
        (r'assume = "\sum x_i = 0"', "single quotes"),
        (r'assume = "\bar{x} = 0"', "single quotes"),
        ("macros = ['../a.tex']", "outside the project"),
        ("notation = '../a.toml'", "outside the project"),
        ("skip = ['gone.tex:3']", "there is no file gone.tex"),
        ("[[files]]\nmodel = 'iid'", "needs a match"),
        ("model = ", "line 1|end of document"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_cause(text, message, tmp_path):
    (tmp_path / "betahat.toml").write_text(text)
    with pytest.raises(InputError, match=rf"betahat\.toml: .*({message})"):
        SettingsFinder().find(tmp_path / "a.md", tmp_path)


@pytest.mark.parametrize(
    ("name", "comment"),
    [("a.tex", "% betahat: {}\n"), ("a.md", "<!-- betahat: {} -->"), ("a.txt", "\n% betahat: {}\n")],
)
def test_directives_are_read_with_their_macros(name, comment):
    text = r"\def\xb{\bar x}" + "".join(map(comment.format, [r"assume $\xb = 0$", "model = iid", "notation kutner"]))
    found = [(piece.kind, piece.value) for piece in from_text(text, name).pieces if isinstance(piece, Directive)]
    assert found == [("assume", r"\bar x = 0"), ("model", "iid"), ("notation", "kutner")]


@pytest.mark.parametrize(
    ("directive", "message"),
    [("asume a = b", "did you mean 'assume'"), ("define", "nothing follows"), ("model x", "no model")],
)
def test_a_bad_directive_is_an_error_at_its_place(directive, message):
    (problem,) = from_text(f"Text\n  % betahat: {directive}\n", "a.tex").problems
    assert (problem.severity, str(problem.place)) == ("error", "a.tex:2:3")
    assert message in problem.message


@pytest.mark.parametrize(
    ("text", "covered"),
    [
        ("$a=1$\n$b=1$ % betahat: skip\n$c=1$", "b"),
        ("$a=1$\n% betahat: wrong on purpose\nFor $n$ points\n\\[b=1\\\\\nc=1\\]\n$d=1$", "bc"),
        ("\\[a=1\\\\\n% betahat: skip\nb=1\\\\\nc=1\\]", "b"),
        ("\\[a=1\\\\\nb=1\\\\ % betahat: skip, for now\nc=1\\]", "b"),
        ("$a=1$\n\\[\nb=1\\\\\nc=1\n\\] % betahat: skip\n$d=1$", "bc"),
        ("$a=1$\n\\begin{align} % betahat: skip\nb=1\\\\\nc=1\n\\end{align}\n$d=1$", "bc"),
        ("$a=1$\n% betahat: off\n$b=1$\n\n$c=1$\n% betahat: on\n$d=1$", "bc"),
        ("$a=1$\n% betahat: off\n$b=1$", "b"),
    ],
)
def test_a_waiver_covers_the_line_or_formula_next_to_it(text, covered):
    (waiver,) = from_text(text, "a.tex").waivers
    assert "".join(text[at - 1] for at in range(waiver.place.start, waiver.place.end) if text[at] == "=") == covered
