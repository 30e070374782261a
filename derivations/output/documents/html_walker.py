"""The walk over a document's blocks and text that every kind of HTML shares: a page of its own, and a quiz."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from html import escape
from typing import assert_never

from derivations.document import (
    Block,
    Chain,
    Citation,
    Code,
    Figure,
    Heading,
    Items,
    PageBreak,
    Paragraph,
    Space,
    Strong,
    Table,
    Text,
    inlines,
)
from derivations.terms.printing import to_latex
from derivations.terms.term import Term


def text_as_html(text: Text, maths: Callable[[str], str], words: Callable[[str], str], has_links: bool) -> str:
    """Return words and inline maths as HTML.

    `maths` turns LaTeX into HTML, and `words` escapes plain text. Unless `has_links`, no citation is a link.
    """
    written = ""
    for part in inlines(text):
        match part:
            case Term():
                written += maths(to_latex(part))
            case Strong():
                written += f"<strong>{words(part.text)}</strong>"
            case Citation() if has_links and part.anchor:
                written += f'<a href="#{escape(part.anchor)}">{words(part.text)}</a>'
            case Citation():
                written += words(part.text)
            case _:
                written += words(part)
    return written


class HtmlWalker(ABC):
    """Turns the blocks of a document into HTML. A subclass supplies the markup that depends on where it is shown."""

    def blocks(self, blocks: Iterable[Block]) -> str:
        """Return the HTML of these blocks of a document, one after another."""
        return "\n".join(filter(None, map(self._block, blocks)))

    def _block(self, block: Block) -> str:
        match block:
            case Heading():
                return self._heading(block)
            case Paragraph(text):
                return f"<p>{self._text(text)}</p>"
            case Items(items):
                return "<ul>" + "".join(f"<li>{self._text(item)}</li>" for item in items) + "</ul>"
            case Chain():
                return self._chain(block)
            case Table():
                return self._table(block)
            case Figure():
                return self._figure(block)
            case Code():
                return self._code(block)
            case Space() | PageBreak():
                return self._gap(block)
        assert_never(block)

    @abstractmethod
    def _text(self, text: Text) -> str: ...

    @abstractmethod
    def _heading(self, heading: Heading) -> str: ...

    @abstractmethod
    def _chain(self, chain: Chain) -> str: ...

    @abstractmethod
    def _table(self, table: Table) -> str: ...

    @abstractmethod
    def _figure(self, figure: Figure) -> str: ...

    @abstractmethod
    def _code(self, code: Code) -> str: ...

    @abstractmethod
    def _gap(self, gap: Space | PageBreak) -> str: ...
