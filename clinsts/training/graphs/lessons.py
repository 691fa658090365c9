"""What a model learns from: labelled pairs, and a teacher's scores of them and of mined pairs."""

import logging
from collections.abc import Sequence
from math import nan

from clinsts.scoring.load import load_scorer
from clinsts.scoring.pairs import Pair, read_pairs
from clinsts.training.graphs.examples import Lesson
from clinsts.training.graphs.mining import mine_pairs
from clinsts.training.graphs.settings import GraphConfig

log = logging.getLogger(__name__)


def gather_lessons(
    config: GraphConfig, seen: Sequence[Pair], unseen: Sequence[Pair]
) -> list[Lesson]:
    """Nothing is mined from a note that holds a sentence of `unseen` or of an excluded file."""
    lessons = [Lesson(pair.texts, nan if pair.score is None else pair.score) for pair in seen]
    if (distill := config.distill) is None:
        return lessons
    teacher = load_scorer(distill.teacher, config.resources.scoring_device)
    if distill.notes:
        held_out = [*unseen, *(pair for file in config.exclude for pair in read_pairs(file))]
        sentences = [sentence for pair in held_out for sentence in pair.texts]
        lessons += map(Lesson, mine_pairs(distill.notes, distill.read, distill.pairs, sentences))
    log.info(
        "The teacher scores %d labelled and %d mined pairs", len(seen), len(lessons) - len(seen)
    )
    scores = teacher.score([lesson.texts for lesson in lessons]).tolist()
    return [lesson._replace(teacher=score) for lesson, score in zip(lessons, scores, strict=True)]
