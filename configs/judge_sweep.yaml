# Choose the settings of the judge's clinical stage. Twelve fits of that stage want a GPU.
#   DATA=/path/to/data clinsts sweep configs/judge_sweep.yaml
method: judge
output: out/judge_sweep
backbone: cross-encoder/nli-deberta-v3-xsmall@a150876415327c80daeff35ca6f68f5ed8cf5c24
general:
  entailments: ${DATA}/nli_edits/cad_train.tsv
  data: ${DATA}/sts_general/stsb/sts-train.csv
  shares: {entailments: 0.3, data: 0.5}
clinical:
  contrasts: training_data/contrast_sets/*.tsv
  updates: training_data/updates/*.tsv
  data: ${DATA}/clinical_pairs/train.csv
folds: 3
search:
  clinical.learning_rate: [1.0e-4, 5.0e-5]
  clinical.epochs: [1, 2]
