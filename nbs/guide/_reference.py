"""Write the entries of the reference from the package's own signatures, docstrings and comments."""

import inspect
import re
import sys
import textwrap
from dataclasses import fields, is_dataclass
from functools import cached_property
from pathlib import Path

from IPython.display import Markdown
from sklearn.base import BaseEstimator

import svrpath_nb

described: set[str] = set()


def call(name: str, function) -> str:
    """How to call `function`, without annotations."""
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    text = name + str(inspect.Signature([p for p in parameters if p.name != "self"]))
    return re.sub(r"(\.\d{3})\d{6,}", r"\1…", text)


def notes(thing) -> dict[str, str]:
    """The comment beside each parameter or field."""
    return dict(re.findall(r"^ +([A-Za-z]\w*): [^#\n]*  # (.*)$", inspect.getsource(thing), re.MULTILINE))


def lineage(kind: type) -> list[type]:
    """A class and those of the package that it derives from."""
    return [base for base in kind.__mro__ if base.__module__.startswith("svrpath_nb")]


def table(heading: str, rows: dict[str, str]) -> str:
    """A table of names, or nothing if there are none."""
    lines = [f"| `{name}` | " + " ".join(text.split()).replace("|", "\\|") + " |" for name, text in rows.items()]
    return "\n".join([f"| {heading} | |", "| --- | --- |", *lines]) if rows else ""


def members(kind: type) -> dict[str, str]:
    """The public properties that the package gives a class, and then its methods."""
    rows = {}
    for base in lineage(kind):
        for name, member in vars(base).items():
            if not name.startswith("_") and isinstance(member, property | cached_property):
                rows.setdefault(name, member.__doc__ or "")
            elif not name.startswith("_") and inspect.isfunction(member):
                details = "".join(f"<br>`{argument}`: {note}" for argument, note in notes(member).items())
                rows.setdefault(call(name, member), (member.__doc__ or "") + details)
    return dict(sorted(rows.items(), key=lambda row: ("(" in row[0], row[0])))


def entry(name: str, meanings: dict[str, str]) -> str:
    """One name's section. `meanings` explains the fields that have no comment in the source."""
    thing = getattr(svrpath_nb, name)
    source = Path(sys.modules[thing.__module__].__file__).read_text(encoding="utf-8")
    notebook = re.search(r"File to edit: \S*?nbs/(\S+\.ipynb)", source)[1]
    parts = [f"### `{name}` {{#{name}}}", f"{inspect.getdoc(thing)} [Source](../{notebook}#def-{name})"]
    is_estimator = inspect.isclass(thing) and issubclass(thing, BaseEstimator)
    if is_dataclass(thing) and not is_estimator:
        known = meanings | {field: note for base in lineage(thing) for field, note in notes(base).items()}
        own = {field.name: known[field.name] for field in fields(thing) if not field.name.startswith("_")}
        return "\n\n".join([*parts, table("attribute", own | members(thing))])
    signature = textwrap.fill(call(name, thing), 105, subsequent_indent="    ")
    sources = lineage(thing)[::-1] if is_estimator else [thing]
    known = {name: note for source in sources for name, note in notes(source).items()}
    parts += [f"```python\n{signature}\n```", table("parameter", known)]
    return "\n\n".join([*parts, table("member", members(thing)) if is_estimator else ""])


def describe(names: str, **meanings: str) -> Markdown:
    """The sections for these names."""
    described.update(names.split())
    return Markdown("\n\n".join(entry(name, meanings) for name in names.split()))
