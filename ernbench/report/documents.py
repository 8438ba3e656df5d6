"""Sections as HTML, Markdown, LaTeX and terminal text. Each format escapes the users' text."""

import base64
import io
import re
import shutil
import unicodedata
from pathlib import Path

import jinja2
from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from ernbench.report.blocks import HIGHER, LOWER, Bold, ReportTable, Section

_TERMINAL_ROWS = 100
_PLAIN = box.Box(str(box.SIMPLE_HEAD).replace("─", "-"), ascii=True)
_LATEX = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "`": "{`}",
    "±": r"$\pm$",
    "↓": r"$\downarrow$",
    "↑": r"$\uparrow$",
    "×": r"$\times$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
}
_ACCENTS = set("\u0300\u0301\u0302\u0303\u0308\u030a\u0327")


def latex_text(text: str) -> str:
    """Escaped for pdflatex. A character that it has no glyph for is given by its code point."""

    def escape(c: str) -> str:
        if c in _LATEX:
            return _LATEX[c]
        accented = c < "\u0100" and set(unicodedata.normalize("NFD", c)[1:]) & _ACCENTS
        return c if " " <= c <= "~" or accented or c in "ßøØæÆ" else f"U+{ord(c):04X}"

    escaped = "".join(map(escape, " ".join(text.split()))).replace("--", "-{}-")
    return rf"\textbf{{{escaped}}}" if isinstance(text, Bold) else escaped


def markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|$~])", r"\\\1", " ".join(text.split()))
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return f"**{escaped}**" if isinstance(text, Bold) else escaped


def render(title: str, sections: list[Section], figures: Path) -> dict[str, str]:
    """The text of each document, by its path in the report's folder."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ernbench.report", ""),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.tests["bold"] = lambda text: isinstance(text, Bold)
    environment.tests["table"] = lambda block: isinstance(block, ReportTable)
    environment.filters |= {
        "tex": latex_text,
        "md": markdown_text,
        "embedded": lambda name: base64.b64encode((figures / f"{name}.png").read_bytes()).decode(),
    }
    documents = {
        name: environment.get_template(f"{name}.j2").render(title=title, sections=sections)
        for name in ("report.html", "report.md", "report.tex")
    }
    template = environment.get_template("table.tex.j2")
    for section in sections:
        for table in section.tables:
            documents[f"tables/{table.name}.tex"] = template.render(table=table)
    return documents | {"report.txt": _terminal(sections)}


def _terminal(sections: list[Section]) -> str:
    """Wide enough that no figure is ever cut short."""
    text = io.StringIO()
    console = Console(file=text, width=max(shutil.get_terminal_size().columns, 240))
    for section in sorted(sections, key=lambda section: section.terminal):  # the answer comes last
        if section.terminal:
            console.print(Text(f"\n{section.title}\n"), width=100)
        for block in section.blocks:
            if isinstance(block, str) and section.terminal:
                console.print(Text(block), width=100)
            elif (
                isinstance(block, ReportTable)
                and block.terminal
                and len(block.rows) <= _TERMINAL_ROWS
            ):
                console.print(Text(f"\n{block.caption}"), width=100)
                console.print(_rich(block))
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())


def _rich(table: ReportTable) -> RichTable:
    drawn = RichTable(box=_PLAIN, show_edge=False, padding=(0, 1, 0, 0))
    for k, with_arrow in enumerate(table.header):
        heading = with_arrow.removesuffix(LOWER).removesuffix(HIGHER)  # some consoles lack them
        if k < table.labels:
            drawn.add_column(Text(heading), justify="left", max_width=50, overflow="fold")
        else:
            two_lines = Text(heading.replace(" ", "\n", 1))
            drawn.add_column(two_lines, justify="right", max_width=50, overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(Text, row))
    return drawn
