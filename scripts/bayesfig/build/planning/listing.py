"""What the gallery says of the project and of each target, apart from their results."""

from typing import Any

from bayesfig.build.planning.code import Code
from bayesfig.build.planning.project import Key, Project
from bayesfig.build.versions import versions
from bayesfig.config.includes import Document
from bayesfig.core.spec import Listed


def heading(project: Project, code: Code) -> dict[str, Any]:
    """Return what the gallery says of the whole project."""
    return {
        "title": project.config.title,
        "seed": project.config.seed,
        "intro": project.config.intro,
        "sources": [[key, section.title] for key, section in project.config.sources.items()],
        "code": code.fingerprint(frozenset(["bayesfig.build.steps.gallery"])),
        "versions": versions(),
    }


def listing(project: Project, document: Document, key: Key) -> dict[str, Any]:
    """Return what the gallery says of one target."""
    spec = project.specs[key]
    told = {
        "kind": getattr(spec, "kind", None),
        "config": _as_written(project, document, key),
        "where": document.where(project.origins[key]),
        "fingerprint": project.fingerprint(key),
        "alt": getattr(spec, "alt", None),
    }
    # A study's caption and expectations are its figure's.
    if isinstance(spec, Listed) and key[0] != "studies":
        told["heading"] = spec.heading
        told["intro"] = spec.intro
        told["caption"] = spec.caption_for(project.fingerprint(key))
        told["note"] = spec.note
        told["source"] = spec.source
        told["expect"] = [expectation.model_dump() for expectation in spec.expect]
    return told


def _as_written(project: Project, document: Document, key: Key) -> str:
    """Return the config's text for a target and all that it needs, with each section's key once."""
    origins = [project.origins[each] for each in [*project.needs(key), key]]
    lines: list[str] = []
    previous_section = None
    for section, name in dict.fromkeys(origins):
        snippet = document.snippet(section, name).splitlines()
        if not snippet:
            continue  # It was given on the command line.
        if section == previous_section:
            snippet = snippet[1:]
        lines += snippet
        previous_section = section
    return "\n".join(lines)
