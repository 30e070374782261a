"""Answers that a learning system exported as HTML."""

import pytest

from derivations.marking.rich_text import without_html


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ('<p dir="ltr">a &lt; b<br>= c</p>\n<p><b>so</b>&nbsp;d</p>', "a < b\n= c\nso d"),
        ("&sigma;<sup>2</sup>/&Sigma;x<sub>i</sub>", "σ^{2}/Σx_{i}"),
        ('<p><img alt="" data-equation-content="a &gt; \\beta"></p>', r"a > \beta"),
        ('<p><img src="photo.png" /></p>', "[picture]"),
        ("<p>a<b and b>c</p>", "a<b and b>c"),
        ("<p>&lt;b&gt;&amp;lt;</p>", "<b>&lt;"),
        ("<p><br></p>", ""),
    ],
)
def test_markup_becomes_plain_text(typed, text):
    assert without_html(typed) == text


@pytest.mark.parametrize("typed", ["a < b", "x<y and y>z", "a<b>c", "0<p and p>q", "a &= b\n\n&not c", "a &notb;"])
def test_inequalities_and_latex_are_not_markup(typed):
    assert without_html(typed) == typed
