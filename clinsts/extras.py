"""Say which optional extra to install, before a missing library fails to import."""

from importlib.util import find_spec

from clinsts.errors import ClinstsError

# What needs each extra of pyproject.toml.
_NEEDED_BY = {
    "eutils": "--mesh eutils needs",
    "graph": "concept graphs need",
    "shallow": "training the shallow ensemble needs",
}


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise ClinstsError(
            f"{_NEEDED_BY[extra]} the optional extra '{extra}' (missing: {', '.join(missing)}). "
            f'Run pip install ".[{extra}]" in your clone of clinsts, on every node that needs it.'
        )
