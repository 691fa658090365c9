"""Find the module that trains a config's `method`.

A method's module has `Config` and `train(config)`. To be swept it also has
`labelled_pairs(config)` and `fit_predict(config, train_pairs, held_out_pairs)`.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from clinsts.errors import ClinstsError
from clinsts.training.config import MethodConfig, validate

METHODS = {
    "judge": "clinsts.training.judge.method",
    "transformer": "clinsts.training.two_stage.method",
    "lca": "clinsts.training.lca",
    "routed": "clinsts.training.routing",
    "shallow": "clinsts.training.shallow.method",
    "graph": "clinsts.training.graphs.method",
    "ensemble": "clinsts.training.graphs.ensemble",
}


def method_module(method: object) -> ModuleType:
    if not isinstance(method, str) or method not in METHODS:
        raise ClinstsError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    return import_module(METHODS[method])


def parse_config(fields: dict[str, Any], source: str | Path) -> MethodConfig:
    return validate(method_module(fields.get("method", "transformer")).Config, fields, source)
