"""A document as Markdown for Quarto's reveal.js slides, with a pause before each step."""

from collections.abc import Iterator, Sequence

from derivations.document import Chain, Citation, Document, Heading, Inline, Items, Line, Strong, Text, inlines
from derivations.output.documents.alignment import Row
from derivations.output.documents.line_breaking import width_in_ems
from derivations.output.documents.markdown import text_at_line_start, to_markdown_text
from derivations.output.documents.slides.measuring import SlideSize, lay_out_chain
from derivations.output.documents.slides.pagination import Slide, SlideBlock, paginate

# In ems of the formulas, on the slide that the header sets.
_SIZE = SlideSize(width=42.0, height=21.0, widest_formula=28.0, title_letters=60, scales=False)
_HEADER = """---
format:
  revealjs:
    width: 1280
    height: 720
    include-in-header:
      text: |
        <style>
        .reveal .slides section.derivation { font-size: 25px; }
        .reveal .slides section.derivation h2 { font-size: 1.6em; }
        .reveal .derivation p { margin: 0.4em 0; }
        .reveal .derivation p:has(> .reason) { display: flex; align-items: center; gap: 1em; }
        .reveal .derivation .math.display { flex: 1 0 auto; }
        .reveal .derivation .math.display * { text-align: left !important; }
        .reveal .derivation .math.display > * { margin: 0 !important; }
        .reveal .derivation .reason { flex: 0 1 45%; font-size: 0.9em; }
        .reveal .derivation .reason strong, .reveal .derivation .cited strong { color: #b30000; }
        .reveal .derivation .cited { position: absolute; bottom: 0; left: 0; right: 0; }
        .reveal .derivation .cited p { border-top: 1px solid; padding-top: 0.3em; font-size: 0.8em; }
        </style>
---"""
_PAUSE = ". . ."


def to_revealjs(document: Document) -> str:
    """Return the document as a whole .qmd file of slides."""
    parts = [_HEADER]
    chapter = None
    for part in paginate(document, _SIZE):
        if isinstance(part, Slide):
            # What a chapter opens with, such as its model, goes on the chapter's own slide, and so covers the rest.
            parts += _slide(part, "#" if chapter else "##")
        elif chapter:
            parts.append(f"# {to_markdown_text(chapter.text)}")
        chapter = part if isinstance(part, Heading) and part.level == 1 else None
    return "\n\n".join(parts) + "\n"


def _slide(slide: Slide, hashes: str) -> Iterator[str]:
    """Yield the paragraphs of Markdown for one slide."""
    yield f"{hashes} {to_markdown_text(slide.title)} {{.derivation .smaller}}"
    # The notes come before the first pause, so that they are seen with every step. The style puts them at the foot.
    if slide.notes:
        stated = [to_markdown_text(_emphasised(["(", note, ") ", *note.statement])) for note in slide.notes]
        yield "::: {.cited}\nRecall " + "; ".join(stated) + ".\n:::"
    shown = 1
    for block, first_overlay in zip(slide.blocks, slide.overlays(), strict=True):
        for overlay, written in enumerate(_block(block), first_overlay):
            if overlay > shown:
                yield _PAUSE
            shown = overlay
            yield written


def _block(block: SlideBlock) -> list[str]:
    """Return the block as Markdown, in one piece for each overlay."""
    if isinstance(block, Chain):
        return _steps(block.lines)
    if isinstance(block, Items):
        return ["\n".join(f"- {text_at_line_start(item)}" for item in block.items)]
    return [text_at_line_start(block.text)]


def _steps(lines: Sequence[Line]) -> list[str]:
    """Return each line as a display of its own, with its reason. A phantom of the widest left side aligns them."""
    rows = lay_out_chain(lines, _SIZE).rows
    widest = max((row.left for line in rows for row in line), key=width_in_ems)
    steps = []
    for line, (first, *rest) in zip(lines, rows, strict=True):
        left = first.left or (rf"\hphantom{{{widest}}}" if widest else "")
        formula = r" \\ ".join(row.tex for row in [Row(left, first.right), *rest])
        reason = to_markdown_text(_emphasised(line.reason))
        steps.append(f"$$\\begin{{aligned}} {formula} \\end{{aligned}}$$\n[{reason}]{{.reason}}")
    return steps


def _emphasised(text: Text) -> list[Inline]:
    """Return the text with the label of each assumption that it cites in bold."""
    return [Strong(part.text) if isinstance(part, Citation) and part.is_assumption else part for part in inlines(text)]
