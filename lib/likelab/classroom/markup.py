"""Markdown, mathematics and code as HTML that needs no script, and can hold none."""

from __future__ import annotations

import html
import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

# In characters. What is longer is shown as it was typed, since parsing can take quadratic time.
MAX_FORMULA = 4_000
MAX_TEXT = 10_000
# A few lines of macros that call each other can expand without end.
_MACRO = re.compile(r"\\(?:def|(?:re)?new(?:command|environment)|DeclareMathOperator)")
_TAGS = """
    blockquote br code div em h4 hr li ol p pre s span strong table tbody td th thead tr ul
    math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup
    msup mtable mtd mtext mtr munder munderover
"""
_ATTRIBUTES = """
    accent columnalign display displaystyle fence form linethickness lspace mathvariant
    movablelimits rspace start stretchy width
"""
_CLEANER = nh3.Cleaner(tags=set(_TAGS.split()), attributes={"*": set(_ATTRIBUTES.split())})
_PYTHON, _COLOURS = PythonLexer(), HtmlFormatter(nowrap=True)


@lru_cache(maxsize=256)  # a question is the same on every page
def prose(text: str) -> Markup:
    """Anyone's Markdown. HTML in it stays text, and links and images keep only their words."""
    if len(text) > MAX_TEXT:
        return Markup("<pre>{}</pre>").format(text)
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = "h4"  # below the page's own
    return Markup(_CLEANER.clean(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})))


def code(source: str) -> Markup:
    if len(source) > MAX_TEXT:
        return escape(source)
    return Markup(highlight(source, _PYTHON, _COLOURS).rstrip("\n"))


def _formula(tex: str, options: dict[str, Any] | None = None) -> str:
    as_typed = f"<code>{html.escape(tex)}</code>"
    if len(tex) > MAX_FORMULA or _MACRO.search(tex):
        return as_typed
    display = "inline" if options and not options["display_mode"] else "block"
    try:
        # latex2mathml knows `aligned` only by its other name.
        math = convert_to_element(tex.replace("{aligned}", "{align*}"), display=display)
    except Exception:  # its errors have no common base
        return as_typed
    for element in math.iter():
        # Its own serialiser would let a `<` inside \text through as a tag.
        element.text = html.unescape(element.text or "")
        if element.tag == "mi" and len(element.text) > 1 and element.text.isalpha():
            element.tag = "mo"  # or a browser sets `\log h` as logh
            element.attrib.update(lspace="0.1em", rspace="0.15em")
    return tostring(math, "unicode")


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula)
    .use(amsmath_plugin, renderer=_formula)
)
_MARKDOWN.add_render_rule("image", lambda _, tokens, at, *rest: html.escape(tokens[at].content))
