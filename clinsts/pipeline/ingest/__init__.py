"""From input files to staged notes, sorted by patient."""
