"""What the configs of all training methods share. An unknown key is an error."""

import glob
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from clinsts.errors import ClinstsError


def _expand(path: str) -> str:
    expanded = os.path.expandvars(path)
    if unset := re.search(r"\$\{(\w+)\}", expanded):
        raise ValueError(f"set the environment variable {unset[1]}")
    return str(Path(expanded).expanduser()) if expanded.startswith("~") else expanded


def _find_files(patterns: str | list[str]) -> list[str]:
    if not isinstance(patterns, str | list):
        raise ValueError("give a path or a list of paths")
    files = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        path = _expand(str(pattern))
        found = [path] if Path(path).is_file() else sorted(glob.glob(path))  # noqa: PTH207
        if not found:
            raise ValueError(f"no file matches {path}")
        files += found
    return files


# Both expand ${VARIABLES}. Files takes one path or glob, or a list, and holds the files found.
Location = Annotated[str, Field(min_length=1), AfterValidator(_expand)]
Files = Annotated[list[str], BeforeValidator(_find_files)]


class Section(BaseModel):
    """A part of a config."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Schedule(Section):
    """One run of the fine-tuning loop. The batch is shared out among the workers."""

    learning_rate: float = Field(default=2e-5, gt=0)
    batch_size: int = Field(default=16, ge=1)
    epochs: int = Field(default=2, ge=1)


class Resources(Section):
    """`workers: 0` trains in this process, without Ray."""

    workers: int = Field(default=1, ge=0)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    storage: Location | None = None

    @property
    def scoring_device(self) -> str:
        """For models that the driver runs. The GPUs that were asked for may be the workers'."""
        return "auto" if self.device == "cuda" and self.workers else self.device


class MethodConfig(Section):
    """Each method extends this with its own keys."""

    method: str = "transformer"
    output: Location
    seed: int = Field(default=0, ge=0, lt=2**32)
    resources: Resources = Resources()

    @property
    def work_folder(self) -> Path:
        """Where finished steps wait, so that a second run resumes."""
        output = Path(self.output).resolve()
        return output.with_name(f"{output.name}.work")


S = TypeVar("S", bound=Section)


class _Loader(yaml.SafeLoader):
    """PyYAML lets a repeated key silently replace the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for at, (key, _) in enumerate(node.value):
            if key.value in names[:at]:
                problem = f"the key {key.value} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_yaml(path: str | Path) -> dict[str, Any]:
    try:
        fields = yaml.load(Path(path).read_bytes(), _Loader)
    except OSError as error:
        raise ClinstsError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", "save it as UTF-8")
        raise ClinstsError(f"{place} is not valid YAML: {problem}.") from None
    if not isinstance(fields, dict):
        raise ClinstsError(f"{path} must hold keys and values, as the files in configs/ do.")
    return fields


def validate(schema: type[S], fields: dict[str, Any], source: str | Path) -> S:
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(dict(problem))}" for problem in error.errors())
        raise ClinstsError(f"{source} is not a valid config:{problems}") from None


def _describe(problem: dict[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"{key}: unknown key; check its spelling in docs/training.md"
    message = problem["msg"].removeprefix("Value error, ")
    return f"{key}: {message}" if key else message
