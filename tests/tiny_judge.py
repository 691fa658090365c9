"""A judge that trains in seconds: a random DeBERTa-v3, and made-up lines that it can learn."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import torch
import transformers as hf
import yaml

from clinsts.cli.main import main
from tests.tiny_models import SEVERITY, SIZE, SYMPTOMS, tiny_tokenizer

DEBERTA_V3 = {
    "relative_attention": True,
    "position_biased_input": False,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 16,  # Few, so that a short pair has distances that share one.
    "pooler_hidden_size": SIZE["hidden_size"],
}
QUICKLY = {"learning_rate": 3e-3, "batch_size": 32}


def save_tiny_deberta(folder, spread=0.1):
    tokenizer = tiny_tokenizer(hf.DebertaV2Tokenizer)
    config = hf.DebertaV2Config(**SIZE | DEBERTA_V3 | {"num_hidden_layers": 4})
    config.vocab_size, config.initializer_range = len(tokenizer), spread
    config.id2label = dict(enumerate(["contradiction", "entailment", "neutral"]))
    torch.manual_seed(0)
    hf.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def contrast_lines(count, first=0):
    """In the fields of a contrast set. No two lines share a sentence."""
    rng, lines = random.Random(first), []
    for bed in range(first, first + count):
        (severity, unlike), (symptom, other) = rng.sample([*SEVERITY], 2), rng.sample(SYMPTOMS, 2)
        earlier, same = (
            f"{severity} {symptom} in bed {bed}",
            f"{symptom} is {severity} in bed {bed}",
        )
        changed, adds = same.replace(severity, unlike), f"{same}, {other}"
        lines.append(
            [earlier, same, "1", changed, "severity", adds, earlier.replace(symptom, other)]
        )
    return lines


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(line) + "\n" for line in lines))
    return str(path)


def write_notes(path):
    """Each holds the five sentences of one contrast line."""
    sentences = (
        [f"{line[at].capitalize()}." for at in (0, 1, 3, 5, 6)] for line in contrast_lines(40)
    )
    pq.write_table(pa.table({"text": list(map("\n".join, sentences))}), path)
    return str(path)


def run_judge(output, command="train", **fields):
    """The command's exit status."""
    config = {"method": "judge", "output": str(output), "resources": {"workers": 0}} | fields
    output.with_suffix(".yaml").write_text(yaml.safe_dump(config))
    return main([command, str(output.with_suffix(".yaml"))])
