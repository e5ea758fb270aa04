"""Give notebooks numbered theorems, equations, exercises and citations, from plain Markdown.

MyST's directives and roles show raw in JupyterLab and in papermill's output. So the notebooks use
only Markdown that reads well there, and this extension turns it into MyST as the book is built.
The conventions are listed in CONTRIBUTING.md.
"""

import json
import re
from itertools import groupby

BLOCK = re.compile(
    r"\*\*(?P<kind>Theorem|Lemma|Corollary|Definition|Algorithm|Proof|Exercise|Note|Question|Answer)"
    r"(?: \((?P<title>.+?)\))?\.\*\*\s*(?:<a id=\"(?P<label>[\w-]+)\"></a>)?\s*(?P<body>.*)",
    re.DOTALL,
)
# The blocks without a number, and their classes. `dropdown` folds a box.
BOXES = {"note": "note", "question": "question", "answer": "answer dropdown"}
EQUATION = re.compile(r'<a id="(eq-[\w-]+)"></a>\s*\$\$(.+?)\$\$', re.DOTALL)
LINK = re.compile(r"\[([^\[\]]+)\]\([\w./]*#((eq|thm|lem|cor|def|alg|ex)-[\w-]+)\)")
CITATION = re.compile(r"\[([^\[\]]+)\]\([\w./]*references\.md#(\w+)\)")


def inline(text):
    """Convert labelled equations, links to labels, and citations."""

    def link(match):
        words, label, kind = match.groups()
        if kind == "eq":
            return f"{words} {{eq}}`{label}`"
        return f"{words} ({{{'numref' if kind == 'ex' else 'prf:ref'}}}`{label}`)"

    text = EQUATION.sub(lambda m: f"\n$$\n{m[2].strip()}\n$$ ({m[1]})\n", text)
    text = LINK.sub(link, text)
    return CITATION.sub(lambda m: f"{{cite:{'t' if m[1].endswith(')') else 'alp'}}}`{m[2]}`", text)


def block(text):
    """Convert a cell that opens with a bold run-in heading into the directive of that name."""
    if not (match := BLOCK.match(text)):
        return inline(text)
    kind = match["kind"].lower()
    if kind in BOXES:
        name, title, option = (
            "admonition",
            match["title"] or match["kind"],
            f":class: {BOXES[kind]}",
        )
    else:
        name = kind if kind == "exercise" else f"prf:{kind}"
        title, option = match["title"] or "", match["label"] and f":label: {match['label']}"
    return f"`````{{{name}}} {title}\n{option or ''}\n\n{inline(match['body'])}\n`````"


def markdown_cell(text, name):
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": text}


def convert(cells):
    """Convert each Markdown cell, and fold each run of cells tagged `solution`."""
    exercise = None
    for solution, run in groupby(cells, lambda c: "solution" in c["metadata"].get("tags", ())):
        if solution:
            opening = f"```{{solution-start}} {exercise}\n:class: dropdown\n```"
            yield markdown_cell(opening, f"start-{exercise}")
        for cell in run:
            # That flag folds a cell in JupyterLab; the book has its own folds.
            cell["metadata"].pop("jupyter", None)
            if cell["cell_type"] == "markdown":
                text = "".join(cell["source"]).removeprefix("**Solution.**").strip()
                if (match := BLOCK.match(text)) and match["kind"] == "Exercise":
                    exercise = match["label"]
                cell["source"] = block(text)
            yield cell
        if solution:
            yield markdown_cell("```{solution-end}\n```", f"end-{exercise}")


def on_source_read(app, docname, source):
    if str(app.env.doc2path(docname)).endswith(".ipynb"):
        notebook = json.loads(source[0])
        notebook["cells"] = list(convert(notebook["cells"]))
        source[0] = json.dumps(notebook)


def setup(app):
    app.connect("source-read", on_source_read)
    return {"parallel_read_safe": True}
