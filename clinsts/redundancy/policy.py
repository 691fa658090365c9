"""The settings that decide verdicts."""

from dataclasses import dataclass, field

from clinsts.text.site import Site


@dataclass(frozen=True)
class Policy:
    exact_only: bool = False
    scope: str = "patient"
    threshold: float | None = None  # None takes the model's own
    site: Site = field(default_factory=Site)
