"""The `shallow` method: fit classical regressors to the features of scored pairs."""
