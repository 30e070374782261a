import pytest

from derivations.document import Code, Document
from derivations.output.documents import render


@pytest.mark.parametrize(
    ("form", "text", "written"),
    [
        ("html", "a <- b\n  c", "<pre><code>a &lt;- b\n  c</code></pre>"),
        ("markdown", "a ``` b", "````r\na ``` b\n````"),
        ("latex", "d$x \\end{verbatim}", "\\begin{verbatim}\nd$x \\end {verbatim}\n\\end{verbatim}"),
        ("text", "a\n  b", "    a\n      b"),
    ],
)
def test_code_keeps_its_lines_and_cannot_end_its_own_block(form, text, written):
    assert written in render(Document("", [Code("r", text)]), form)
