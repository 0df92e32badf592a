"""The lock file, which ties each expectation and remark to the version of its target that it was written for.

`config.lock` lies beside `config.yaml`. For each target, it maps a digest of an expectation's values, or of
a remark's text, to the target's fingerprint. One that is edited so loses its pin, and applies to any version.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from bayesfig.config.declaration import Config
from bayesfig.core.checksums import digest
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Expectation, Listed, Remark

Pins = dict[str, dict[str, str]]

SECTIONS = ("models", "studies", "figures", "tables")
KEY_LENGTH = 8  # hexadecimal digits, which need only tell one target's expectations apart


def lock_path(config_path: str | Path) -> Path:
    """Return the path of a config's lock file, which need not exist."""
    return Path(config_path).with_suffix(".lock")


def apply(config: Config, config_path: str | Path) -> Config:
    """Return the config with a `spec` on each expectation and remark that has none and is in the lock file."""
    pins = _read(lock_path(config_path))
    sections = {section: dict(getattr(config, section)) for section in SECTIONS}
    for section, name, target in _targets(config):
        fingerprints = pins.get(f"{section}.{name}", {})
        update: dict[str, object] = {"expect": [_pinned(each, fingerprints) for each in target.expect]}
        if target.remark:
            update["remark"] = _pinned(target.remark, fingerprints)
        sections[section][name] = target.model_copy(update=update)
    return config.model_copy(update=sections)


def write(config_path: str | Path, config: Config, fingerprint_of: Callable[[str, str], str]) -> int:
    """Pin each expectation and remark with no `spec` to its target as it now is, and return how many are new.

    `config` is as it was written, without `apply`. Pins that exist are kept, and those of removed expectations go.
    """
    old = _read(lock_path(config_path))
    new: Pins = {}
    added = 0
    for section, name, target in _targets(config):
        known = old.get(f"{section}.{name}", {})
        keys = {_key(claim) for claim in [*target.expect, target.remark] if claim and claim.spec is None}
        added += len(keys - set(known))
        if keys:
            new[f"{section}.{name}"] = {key: known.get(key) or fingerprint_of(section, name) for key in keys}
    lock_path(config_path).write_text(json.dumps(new, indent=1, sort_keys=True) + "\n", encoding="utf-8")
    return added


def _targets(config: Config) -> Iterator[tuple[str, str, Listed]]:
    """Yield the section, name and declaration of each target that has expectations or a remark."""
    for section in SECTIONS:
        for name, target in getattr(config, section).items():
            if target.expect or target.remark:
                yield section, name, target


def _pinned(claim: Expectation | Remark, fingerprints: dict[str, str]) -> Expectation | Remark:
    return claim.model_copy(update={"spec": claim.spec or fingerprints.get(_key(claim))})


def _key(claim: Expectation | Remark) -> str:
    if isinstance(claim, Remark):
        return digest(claim.text)[:KEY_LENGTH]
    return digest(claim.values)[:KEY_LENGTH]


def _read(path: Path) -> Pins:
    if not path.exists():
        return {}
    try:
        return TypeAdapter(Pins).validate_json(path.read_bytes())
    except ValidationError:
        raise UserError(f"{path} is damaged. Restore it, or delete it and run `bayesfig pin`") from None
