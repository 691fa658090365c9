"""The scorer of kind `shallow`: classical regressors over many features of a pair."""

from clinsts.scoring.shallow.scorer import load

__all__ = ["load"]
