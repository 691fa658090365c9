"""The judge's network, its stored weights and its two backends, on a tiny DeBERTa-v3."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from clinsts.errors import ClinstsError
from clinsts.scoring.judge.batches import block
from clinsts.scoring.judge.cpu import CpuNetwork
from clinsts.scoring.judge.files import SCREEN, SETTINGS, WEIGHTS, JudgeFiles, JudgeSettings
from clinsts.scoring.judge.gpu import GpuNetwork
from clinsts.scoring.judge.model import Judge
from clinsts.scoring.judge.network import Network
from clinsts.scoring.judge.reading import MAX_TOKENS, Mark, Reader
from clinsts.scoring.judge.weights import open_network, open_part, save_network
from clinsts.scoring.load import load_scorer, prepare_models
from clinsts.scoring.pretrained import open_pretrained
from tests.tiny_judge import contrast_lines, save_tiny_deberta
from tests.tiny_models import save_tiny_model

pytestmark = pytest.mark.usefixtures("own_cache")

TEXTS = [(line[0], line[at]) for line in contrast_lines(15, first=500) for at in (1, 3, 5, 6)]
TEXTS += [("cough " * 40, "nausea"), ("", "cough"), ("cough", "mild nausea " * 200)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return Path(save_tiny_deberta(tmp_path_factory.mktemp("deberta"), spread=0.3))


def encoded(base, texts=TEXTS):
    reader = Reader(base)
    return [reader.encode(*map(reader.read, pair)) for pair in texts]


def in_one_batch(pairs):
    return torch.from_numpy(block(pairs, MAX_TOKENS))


@pytest.mark.parametrize("is_training", [False, True])
@torch.no_grad()
def test_the_untrained_network_is_the_model_of_transformers(base, is_training):
    pairs, theirs = encoded(base, TEXTS[-8:]), open_pretrained(base)[0]
    expected = torch.cat([theirs(torch.tensor([pair.tokens])).logits for pair in pairs])
    final = Network(base).train(is_training)(*in_one_batch(pairs))
    assert expected.std(0).min() > 0.05
    torch.testing.assert_close(final[:, :3], expected[:, [1, 0, 2]], atol=1e-3, rtol=0)


@torch.no_grad()
def test_weights_survive_saving(base, tmp_path):
    network = Network(base)
    for weight in network.parameters():
        weight += 0.05 * torch.randn_like(weight) * weight.requires_grad
    save_network(network, base, tmp_path)
    (tmp_path / SETTINGS).write_text(JudgeSettings(base=str(base)).model_dump_json())
    reopened = open_network(JudgeFiles(tmp_path))
    torch.testing.assert_close(reopened.state_dict(), network.state_dict(), atol=1e-3, rtol=0)
    assert (tmp_path / WEIGHTS).stat().st_size < (base / "model.safetensors").stat().st_size / 2


def test_marks_say_what_the_other_text_has_of_a_word(base):
    ((_, marks, *_),) = encoded(base, [("mild cough in bed", "cough in nausea")])
    earlier = [Mark.ABSENT, Mark.PRESENT, Mark.IN_PLACE, Mark.ABSENT]
    later = [mark + len(Mark) for mark in earlier[1:]]
    assert marks == [Mark.PRESENT, *earlier, Mark.PRESENT, *later, Mark.PRESENT]


def test_a_base_of_another_architecture_is_refused(tmp_path):
    with pytest.raises(ClinstsError, match="no DeBERTa-v3"):
        Network(Path(save_tiny_model(tmp_path)))


@pytest.mark.slow
class TestTrained:
    @pytest.fixture
    def files(self, screened_judge):
        return JudgeFiles(screened_judge / "judge")

    @pytest.mark.parametrize("part", [WEIGHTS, SCREEN])
    def test_int8_agrees_with_torch(self, files, part):
        pairs = encoded(files.base)
        ours = CpuNetwork(files, part, 1).logits(pairs)
        exact = GpuNetwork(files, part, "cpu", batch_tokens=512).logits(pairs)
        assert exact.std(0).min() > 0.3
        assert np.abs(ours - exact).mean() < 0.05
        assert np.mean(ours[:, :3].argmax(1) == exact[:, :3].argmax(1)) > 0.95

    @pytest.mark.parametrize("part", [WEIGHTS, SCREEN])
    def test_int8_is_the_same_to_the_bit_in_any_batch_and_on_any_threads(self, files, part):
        pairs, (one, three) = encoded(files.base), (CpuNetwork(files, part, n) for n in (1, 3))
        together = one.logits(pairs * 30)[-len(pairs) :]
        assert np.array_equal(together, np.concatenate([three.logits([pair]) for pair in pairs]))

    @pytest.mark.parametrize("part", [WEIGHTS, SCREEN])
    @torch.no_grad()
    def test_torch_ignores_padding_and_the_neighbours_in_a_batch(self, files, part):
        pairs, model = encoded(files.base, TEXTS[-8:]), open_part(files, part)
        alone = [model(*torch.from_numpy(block([pair], len(pair.tokens)))) for pair in pairs]
        together = GpuNetwork(files, part, "cpu", 512).logits(pairs)
        assert together == pytest.approx(torch.cat(alone).numpy(), abs=1e-3)

    def test_a_pair_too_long_to_read_is_never_covered(self, files):
        long = ("mild cough in bed " * 100, "cough is mild in bed")
        answers = Judge(files, "cpu", 1).answers(encoded(files.base, [TEXTS[0], long]))
        assert answers[0].covered > 0.5
        assert answers[1].covered == 0

    def test_a_score_is_from_0_to_5_in_either_order(self, tiny_judge):
        scorer = load_scorer(tiny_judge, "cpu", 1)
        scores = scorer.score(TEXTS)
        assert ((scores >= 0) & (scores <= 5)).all()
        assert scorer.score([(f" {b}", f"{a} ") for a, b in TEXTS]).tolist() == scores.tolist()
        assert scorer.score([]).shape == (0,)

    @pytest.mark.parametrize("part", [SETTINGS, WEIGHTS, SCREEN, "base/tokenizer.json", "base"])
    @pytest.mark.parametrize("is_lost", [True, False], ids=["lost", "cut short"])
    def test_a_damaged_bundle_names_the_remedy(self, screened_judge, tmp_path, part, is_lost):
        path = shutil.copytree(screened_judge, tmp_path / "copy") / "judge" / part
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        if not is_lost:
            path.write_text("{")
        with pytest.raises(ClinstsError, match="Copy"):
            prepare_models(tmp_path / "copy", "cpu")
            load_scorer(tmp_path / "copy", "cpu", 1).score(TEXTS[:1])
