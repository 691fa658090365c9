"""The choices that decide verdicts. One result has one set of them."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from clinsts.errors import ClinstsError
from clinsts.redundancy.policy import Policy
from clinsts.text.knowledge import tables_version
from clinsts.text.site import Site, read_site

EUTILS = "eutils"


@dataclass(frozen=True)
class Settings:
    exact_only: bool = False
    scope: str = "patient"
    threshold: float | None = None
    model: str | None = None
    mesh: str | None = None
    site: str | None = None
    # What `model`, `mesh` and `site` held, so that moving one is no change and replacing one is.
    # The defaults have no id: they change with upgrades, which must not stop a nightly run.
    model_id: str | None = None
    mesh_id: str | None = None
    site_id: str | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 5:
            raise ClinstsError(f"--threshold is a score from 0 to 5, not {self.threshold}")
        if self.exact_only and (self.threshold is not None or self.model):
            raise ClinstsError("--exact-only runs no model: leave out --model and --threshold")

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Settings":
        return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})

    @property
    def policy(self) -> Policy:
        return Policy(self.exact_only, self.scope, self.threshold, _site(self.site, self.site_id))

    @property
    def mesh_path(self) -> str | None:
        return None if self.mesh == EUTILS else self.mesh

    def flags(self) -> str:
        words = ["--exact-only"] if self.exact_only else []
        if self.scope != "patient":
            words += ["--scope", self.scope]
        for name in ("threshold", "model", "mesh", "site"):
            if (value := getattr(self, name)) is not None:
                words += [f"--{name}", str(value)]
        return shlex.join(words)

    def require_same_as(self, stored: "Settings", result: str) -> None:
        if replace(self, model=stored.model, mesh=stored.mesh, site=stored.site) == stored:
            return
        rescore = f"`clinsts rescore {shlex.quote(result)} --reset {self.flags()}".strip() + "`"
        if self.flags() == stored.flags():
            raise ClinstsError(
                f"the model, MeSH index or site file of {self.flags()} has changed since {result} "
                f"was decided: put the old one back, or decide it all again with {rescore}"
            )
        raise ClinstsError(
            f"{result} was decided with {stored.flags() or 'the default settings'}, and this run "
            f"has {self.flags() or 'the default settings'}: use the same settings, or decide it "
            f"all again with {rescore}"
        )


def pin(settings: Settings, device: str) -> tuple[Settings, dict[str, str]]:
    """Fetch and check the models and MeSH. Returns settings for any worker, and the versions."""
    from clinsts.ontology.mesh import load_mesh

    if settings.mesh == EUTILS and not settings.exact_only:
        from clinsts.ontology.phrases import require_pipeline

        require_pipeline()
    site_id = read_site(settings.site).version if settings.site else None
    settings = replace(settings, model=_absolute(settings.model), site=_absolute(settings.site))
    if settings.mesh_path:
        settings = replace(settings, mesh=_absolute(settings.mesh))
    versions = {"mesh": load_mesh(settings.mesh_path).version, "backend": "none"}
    versions |= {"tables": tables_version()} | ({"site": site_id} if site_id else {})
    mesh_id = versions["mesh"] if settings.mesh_path else settings.mesh
    if not settings.exact_only:
        from clinsts.scoring.load import prepare_models

        versions |= prepare_models(settings.model, device)
    model_id = _model_id(versions) if settings.model else None
    return replace(settings, model_id=model_id, mesh_id=mesh_id, site_id=site_id), versions


@lru_cache(maxsize=1)
def _site(path: str | None, site_id: str | None) -> Site:
    """Once in a worker's life. `site_id` tells an edited file from the one before."""
    return read_site(path)


def _absolute(name: str | None) -> str | None:
    """A name that is no path is left for the hub."""
    return str(Path(name).absolute()) if name and Path(name).exists() else name


def _model_id(versions: Mapping[str, str]) -> str | None:
    from clinsts.scoring.judge.files import SHIPPED
    from clinsts.scoring.load import BACKBONES

    keys = ["judge", *(key for role in BACKBONES for key in (role, f"{role}_threshold"))]
    defaults = (SHIPPED.version, *(f"{name}@" for name in BACKBONES.values()))
    own = [f"{k}={versions[k]}" for k in keys if k in versions]
    return " ".join(part for part in own if not part.partition("=")[2].startswith(defaults)) or None
