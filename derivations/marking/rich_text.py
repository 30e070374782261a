"""The text of an answer that a learning system's editor exported as HTML."""

import html
import re
from html.entities import html5

_LINE_TAGS = frozenset(["p", "div", "br", "li", "ul", "ol", "pre", "blockquote", *[f"h{n}" for n in range(1, 7)]])
_STYLE_TAGS = frozenset(["span", "b", "strong", "i", "em", "u", "font", "code", "a"])
_SCRIPT_SIGNS = {"sup": "^", "sub": "_"}
_NEVER_CLOSED = frozenset(["br", "img"])
_ATTRIBUTE = r"""\s+([\w:-]+)=("[^"]*"|'[^']*')"""
# Each attribute has a value in quotes, so "a<b and b>c" holds no tag.
_TAG = re.compile(rf"<(?P<end>/?)(?P<name>[A-Za-z]+[1-6]?)(?P<attributes>(?:{_ATTRIBUTE})*)\s*/?>")
# The semicolon is required, since & also aligns the rows of a LaTeX display.
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")


def _picture(attributes: str) -> str:
    """The LaTeX of a picture from Canvas's equation editor, or else a word that shows that a picture was there."""
    values = {name: quoted[1:-1] for name, quoted in re.findall(_ATTRIBUTE, attributes)}
    return f" {values.get('data-equation-content', '[picture]')} "


def _character(entity: re.Match[str]) -> str:
    is_known = entity[0][1] == "#" or entity[0][1:] in html5
    return html.unescape(entity[0]).replace("\xa0", " ") if is_known else entity[0]


def without_html(typed: str) -> str:
    """Return an answer as plain text: paragraphs become lines, x<sub>i</sub> becomes x_{i}, and &lt; becomes <.

    Only an editor's usual tags are removed, and only those that are closed, so inequalities stay as they are.
    """
    closed = _NEVER_CLOSED | {tag["name"].lower() for tag in _TAG.finditer(typed) if tag["end"]}

    def replacement(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        if name not in closed:
            return tag[0]
        if name in _SCRIPT_SIGNS:
            return "}" if tag["end"] else _SCRIPT_SIGNS[name] + "{"
        if name == "img":
            return _picture(tag["attributes"])
        return "\n" if name in _LINE_TAGS else "" if name in _STYLE_TAGS else tag[0]

    untagged = _TAG.sub(replacement, typed)
    text = _ENTITY.sub(_character, untagged)
    if untagged == typed:
        return text.strip()
    return "\n".join(filter(None, map(str.strip, text.splitlines())))
