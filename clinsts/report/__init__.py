"""The HTML report and the audit. Internal."""
