# Rebuilds the shipped judge. docs/judge.md describes the data and the rounds.
#   DATA=/path/to/data clinsts train configs/judge.yaml
method: judge
output: out/judge
backbone: cross-encoder/nli-deberta-v3-xsmall@a150876415327c80daeff35ca6f68f5ed8cf5c24
resources:
  workers: 0
general:
  entailments: ${DATA}/nli_edits/cad_train.tsv
  data: ${DATA}/sts_general/stsb/sts-train.csv
  shares: {entailments: 0.3, data: 0.5}
clinical:
  contrasts:
    - training_data/contrast_sets/clinic.tsv
    - training_data/contrast_sets/fine_print.tsv
    - training_data/contrast_sets/medicine.tsv
    - training_data/contrast_sets/orders.tsv
    - training_data/contrast_sets/surgery.tsv
  updates:
    - training_data/updates/inpatient.tsv
    - training_data/updates/outpatient.tsv
    - training_data/updates/specialty.tsv
  data: ${DATA}/clinical_pairs/train.csv
  shares: {contrasts: 0.85, updates: 0.9}
  learning_rate: 1.0e-4
rounds:
  - charts: training_data/charts/*.txt
    contrasts:
      - training_data/contrast_sets/clinic.tsv
      - training_data/contrast_sets/fine_print.tsv
      - training_data/contrast_sets/headers.tsv
      - training_data/contrast_sets/medicine.tsv
      - training_data/contrast_sets/orders.tsv
      - training_data/contrast_sets/surgery.tsv
    updates:
      - training_data/updates/inpatient.tsv
      - training_data/updates/outpatient.tsv
      - training_data/updates/specialty.tsv
    data: ${DATA}/clinical_pairs/train.csv
    shares: {contrasts: 0.5, fine_print.tsv: 0.6, headers.tsv: 1, updates: 0.5, data: 0.8}
    learning_rate: 8.0e-5
  - charts: training_data/charts/*.txt
    contrasts:
      - training_data/contrast_sets/clinic.tsv
      - training_data/contrast_sets/fine_print.tsv
      - training_data/contrast_sets/headers.tsv
      - training_data/contrast_sets/medicine.tsv
      - training_data/contrast_sets/orders.tsv
      - training_data/contrast_sets/readings.tsv
      - training_data/contrast_sets/surgery.tsv
    updates:
      - training_data/updates/distant.tsv
      - training_data/updates/inpatient.tsv
      - training_data/updates/outpatient.tsv
      - training_data/updates/specialty.tsv
    data: ${DATA}/clinical_pairs/train.csv
    shares:
      {contrasts: 0.4, fine_print.tsv: 0.5, headers.tsv: 0.7, readings.tsv: 1.2, updates: 0.4, distant.tsv: 1.3, data: 0.6}
    learning_rate: 1.0e-4
  - charts: training_data/*charts/*.txt
    contrasts:
      - training_data/contrast_sets/clinic.tsv
      - training_data/contrast_sets/fine_print.tsv
      - training_data/contrast_sets/headers.tsv
      - training_data/contrast_sets/medicine.tsv
      - training_data/contrast_sets/orders.tsv
      - training_data/contrast_sets/qualifiers.tsv
      - training_data/contrast_sets/readings.tsv
      - training_data/contrast_sets/surgery.tsv
    updates:
      - training_data/updates/distant.tsv
      - training_data/updates/inpatient.tsv
      - training_data/updates/outpatient.tsv
      - training_data/updates/specialty.tsv
    data: ${DATA}/clinical_pairs/train.csv
    shares:
      {charts: 0.9, contrasts: 0.45, qualifiers.tsv: 1.1, updates: 0.45, distant.tsv: 0.7, data: 0.6}
    learning_rate: 8.0e-5
  - charts: training_data/*charts/*.txt
    contrasts: training_data/contrast_sets/*.tsv
    updates: training_data/updates/*.tsv
    data: ${DATA}/clinical_pairs/train.csv
    shares:
      {charts: 0.6, contrasts: 0.42, qualifiers.tsv: 0.6, updates: 0.35, overturned.tsv: 1.4, data: 0.7}
    learning_rate: 5.0e-5
average: 3
retrieval:
  contrasts: training_data/contrast_sets/*.tsv
  updates: training_data/updates/*.tsv
  charts: training_data/*charts/*.txt
  notes: ${DATA}/notes/clinical_notes.parquet
screen:
  notes: ${DATA}/notes/clinical_notes.parquet
  skip: 1320  # The speed benchmark's archive is made from these.
  leave_out: ${DATA}/clinical_pairs/test.csv
  charts: training_data/*charts/*.txt
  contrasts: training_data/contrast_sets/*.tsv
  updates: training_data/updates/*.tsv
  data: ${DATA}/clinical_pairs/train.csv
occasions: training_data/occasions.tsv
