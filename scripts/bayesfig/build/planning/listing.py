"""What the gallery says of the project and of each target, apart from their results."""

import json
import re
from collections import defaultdict
from typing import Any

from bayesfig.build.planning.code import Code
from bayesfig.build.planning.project import Key, Project
from bayesfig.build.versions import versions
from bayesfig.config.includes import Document
from bayesfig.core.errors import require
from bayesfig.core.spec import Listed
from bayesfig.exhibits.base import Exhibit
from bayesfig.models.base import Model
from bayesfig.text.language import from_config, speaking

ALIAS = re.compile(r"[:,\[-] *\*[^\s*,\]}]+ *(?:[,\]}#]|$)", re.MULTILINE)


def heading(project: Project, code: Code) -> dict[str, Any]:
    """Return what the gallery says of the whole project."""
    return {
        "title": _translated(project, project.config.title),
        "seed": project.config.seed,
        "language": project.config.language,
        "phrases": project.config.phrases,
        "wording": project.spoken.fingerprint,
        "intro": _translated(project, project.config.intro),
        "sections": [_section(project, key) for key in project.config.sources],
        "code": code.fingerprint(frozenset(["bayesfig.build.steps.gallery"])),
        "versions": versions(),
    }


def _section(project: Project, source: str) -> dict[str, Any]:
    """Return a section of the gallery, with the ids of the figures and tables that its `order` names."""
    named = defaultdict(list)
    for key, spec in project.specs.items():
        if isinstance(spec, Exhibit) and spec.source == source:
            target = "/".join(key)
            for name in (target, key[1], project.origins[key][1]):
                named[name].append(target)
    section = project.config.sources[source]
    order = []
    for index, name in enumerate(section.order):
        require("figure or table of this section", name, named, "sources", source, "order", index)
        order += sorted(named[name], key=lambda target: target.startswith("tables/"))
    return {
        "key": source,
        "title": _translated(project, section.title),
        "intro": _translated(project, section.intro),
        "order": order,
    }


def listing(project: Project, document: Document, key: Key) -> dict[str, Any]:
    """Return what the gallery says of one target."""
    spec = project.specs[key]
    told = {
        "kind": getattr(spec, "kind", None),
        "config": _as_written(project, document, key),
        "where": document.where(project.origins[key]),
        "fingerprint": project.fingerprint(key),
        "alt": _translated(project, getattr(spec, "alt", None)),
    }
    if isinstance(spec, Model):
        told["labels"] = spec.labels
        told["column_labels"] = project.inputs.column_labels(spec.data)
    # A study's caption and expectations are its figure's.
    if isinstance(spec, Listed) and key[0] != "studies":
        told["is_implied_by_study"] = project.origins[key][0] == "studies"
        told["title"] = _translated(project, getattr(spec, "title", None))
        told["heading"] = _translated(project, spec.heading)
        told["intro"] = _translated(project, spec.intro)
        with speaking(project.spoken):
            told["caption"] = spec.caption_for(project.fingerprint(key), from_config)
        told["note"] = _translated(project, spec.note)
        told["source"] = spec.source
        told["expect"] = [expectation.model_dump() for expectation in spec.expect]
    return told


def _translated(project: Project, text: str | None) -> str | None:
    with speaking(project.spoken):
        return text and from_config(text)


def _as_written(project: Project, document: Document, key: Key) -> str:
    """Return the config's text for a target and all that it needs, with each section's key once."""
    origins = [project.origins[each] for each in [*project.needs(key), key]]
    lines: list[str] = []
    previous_section = None
    for section, name in dict.fromkeys(origins):
        snippet = _snippet(document, section, name).splitlines()
        if not snippet:
            continue  # It was given on the command line.
        if section == previous_section:
            snippet = snippet[1:]
        lines += snippet
        previous_section = section
    return "\n".join(lines)


def _snippet(document: Document, section: str, name: str) -> str:
    """Return a declaration as it is written, unless it borrows by an alias, which means nothing out of its place."""
    written = document.snippet(section, name)
    if not ALIAS.search(written):
        return written
    lines = [f"{section}:", f"  {name}:"]
    for key, value in document.values[section][name].items():
        lines.append(f"    {key}: {_in_flow_style(value)}")
    return "\n".join(lines)


def _in_flow_style(value: Any) -> str:
    """Return a value as YAML on one line. JSON is YAML, and a plain word needs no quotes."""
    if isinstance(value, str) and value.isidentifier() and value.lower() not in ("true", "false", "null"):
        return value
    return json.dumps(value, ensure_ascii=False)
