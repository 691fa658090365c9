"""Fit the screen to a judge's answers, and to labelled pairs."""

import logging
import random
from collections import Counter
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import torch

from clinsts.errors import ClinstsError
from clinsts.ontology.hierarchy import hierarchy_of
from clinsts.ontology.mesh import load_mesh
from clinsts.scoring.base import MAX_SCORE, TextPair
from clinsts.scoring.judge.files import RETRIEVER, WEIGHTS, JudgeFiles
from clinsts.scoring.judge.model import Judge
from clinsts.scoring.judge.network import Network
from clinsts.scoring.judge.reading import Encoded, Reader
from clinsts.scoring.judge.retriever import Retriever
from clinsts.scoring.judge.screen import Screen
from clinsts.scoring.judge.weights import save_screen
from clinsts.scoring.pairs import read_pairs
from clinsts.text.normalize.keys import copy_key
from clinsts.training.judge.examples import ANY, Answers
from clinsts.training.judge.fit import outputs, surprise
from clinsts.training.judge.screen.mining import Editor, retrieved, sentences_of
from clinsts.training.judge.screen.settings import ScreenStage
from clinsts.training.loop import fine_tune, training_device

_COMMON = 20  # pairs that a token must be in, to have its vector adjusted
_SCORE_WEIGHT = _LABELS_SCORE_WEIGHT = 0.3

log = logging.getLogger(__name__)


class _Lesson(NamedTuple):
    """From the judge, with its `chances`, or from a label, with the `answers` that are right."""

    pair: Encoded
    chances: tuple[float, float, float]
    answers: Answers
    score: float
    score_weight: float


def fit_screen(judge: JudgeFiles, stage: ScreenStage, seed: int, device: str, to: Path) -> None:
    lessons = _lessons(judge, stage, seed, device)
    seen = Counter(token for one in lessons for token in set(one.pair.tokens))
    common = sorted(token for token, count in seen.items() if count >= _COMMON)
    torch.manual_seed(seed)
    screen = Screen(Network(judge.base).base_vectors, torch.tensor(common, dtype=torch.int64))
    log.info("Training the screen on %d pairs", len(lessons))
    lengths = [len(one.pair.tokens) for one in lessons]
    fine_tune(screen.to(training_device(device)), lessons, _loss, stage, lengths=lengths, seed=seed)
    save_screen(screen, to)


def _lessons(judge: JudgeFiles, stage: ScreenStage, seed: int, device: str) -> list[_Lesson]:
    reader = Reader(judge.base)
    read = cache(reader.read)
    mined = (reader.encode(*map(read, pair)) for pair in _mined(judge, reader, stage, seed))
    pairs = [pair for pair in mined if pair.is_whole]
    if not pairs:
        raise ClinstsError(f"{stage.notes} gave no pair of sentences. Give it more notes.")
    log.info("Asking the judge about %d pairs", len(pairs))
    told = Judge(judge, device).values(pairs, WEIGHTS).tolist()
    lessons = [
        _Lesson(pair, (covered, changed, max(0, 1 - covered - changed)), ANY, score, 1)
        for pair, (covered, changed, score) in zip(pairs, told, strict=True)
    ]
    for one in stage.draw(seed) if stage.files else ():
        pair, weight = reader.encode(*map(read, one.texts)), bool(one.score_weight)
        lessons.append(
            _Lesson(pair, (0, 0, 0), one.answers, one.score, weight * _LABELS_SCORE_WEIGHT)
        )
    return lessons


def _mined(judge: JudgeFiles, reader: Reader, stage: ScreenStage, seed: int) -> list[TextPair]:
    unseen = {copy_key(t) for file in stage.leave_out for p in read_pairs(file) for t in p.texts}
    notes = [[s for s in sentences_of(text) if copy_key(s) not in unseen] for text in stage.texts()]
    retriever = Retriever.open(judge.folder / RETRIEVER, hierarchy_of(load_mesh()))
    editor = Editor(list(dict.fromkeys(chain(*notes))), random.Random(seed))
    return retrieved(notes, reader, retriever) + editor.pairs(stage.edits * len(notes))


def _loss(screen: torch.nn.Module, batch: list[_Lesson]) -> torch.Tensor:
    pairs, *targets = zip(*batch, strict=True)
    final = outputs(screen, list(pairs))
    chances, answers, scores, weights = map(final.new_tensor, targets)
    misses = MAX_SCORE * final[:, 3].sigmoid() - scores
    return (
        torch.nn.functional.kl_div(final[:, :3].log_softmax(1), chances, reduction="batchmean")
        + surprise(final[:, :3], answers.bool())
        + _SCORE_WEIGHT * (weights * misses**2).mean()
    )
