"""The spellings of an id."""


def earlier_spellings(patient_id: str) -> list[str]:
    """What a result may know this patient as: 7 as 7.0, and `system|7` by its value alone."""
    if patient_id.isdigit():
        return [f"{patient_id}.0"]
    return [patient_id.partition("|")[2]] if "|" in patient_id else []
