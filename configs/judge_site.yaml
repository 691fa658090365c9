# Go on training the shipped judge on a review sample of your own notes; see docs/training.md.
#   REVIEW=review.csv clinsts train configs/judge_site.yaml
# The result has no screen, and so is slower, until you add a `screen` section.
method: judge
output: out/judge_site
resources:
  workers: 0
site:
  data: ${REVIEW}
  validation: 0.33  # The share of your pairs that only checks the result.
  rehearse: 3  # Of the project's own pairs, for each of yours.
  learning_rate: 2.0e-5
  batch_size: 16
  epochs: 2
