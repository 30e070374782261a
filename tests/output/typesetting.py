"""Running TeX on a document, for the tests that read its log."""

from derivations.document import Document
from derivations.output.documents.latex import to_latex_document
from derivations.output.documents.pdf import compile_latex


def typeset(document: Document) -> tuple[bytes, str]:
    """Run TeX on the document, set as an article, and return the PDF and TeX's log."""
    return compile_latex(to_latex_document(document))
