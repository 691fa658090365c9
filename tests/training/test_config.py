import pytest

from clinsts.cli.main import main
from clinsts.training.config import read_yaml
from clinsts.training.sweep.grid import Grid

STAGE = "output: out\nclinical: {data: pairs.csv}\n"


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("train", STAGE + "epocs: 3", "epocs: unknown key"),
        ("train", "output: out\nclinical: {data: pairs.csv, lr: 1}", "clinical.lr: unknown key"),
        ("train", "output: out\nclinical: {data: pairs.csv, epochs: 0}", "clinical.epochs"),
        ("train", "output: out\nclinical: {data: absent.csv}", "no file matches absent.csv"),
        ("train", "output: out\nclinical: {data: '${NO_SUCH}/a'}", "variable NO_SUCH"),
        ("train", "output: out", "at least one of the stages"),
        ("train", STAGE + "method: magic", "no method 'magic'"),
        ("train", STAGE + "clinical: {data: pairs.csv}", "line 3"),
        ("train", "output: [", "not valid YAML"),
        ("train", "output: .\nclinical: {data: pairs.csv}", "not a model bundle"),
        ("train", STAGE + "search: {clinical.epochs: [1]}", "clinsts sweep"),
        ("sweep", STAGE + "search: {clinical.epocs: [1]}", "clinical.epocs: unknown key"),
        ("sweep", STAGE + "search: {clinical.epochs: [1, -1]}", "clinical.epochs"),
        ("sweep", STAGE + "search: {seed: [1, 2]}", "cannot be searched"),
        ("sweep", STAGE + "folds: 1", "folds"),
    ],
)
def test_a_mistake_is_named_before_any_training(
    tmp_path, monkeypatch, capsys, command, text, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.csv").write_text("s1,s2,score\na,b,1\n")
    (tmp_path / "config.yaml").write_text(text)
    assert main([command, "config.yaml"]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "name",
    [
        *("judge", "judge_site", "judge_sweep", "quick", "quick-sweep"),
        *("small", "accurate", "dedup", "paper", "paper-backbones"),
    ],
)
def test_the_shipped_configs_are_valid(name, tmp_path, monkeypatch, pytestconfig):
    general = "stsb/sts-train.csv stsb/sts-dev.csv stsb/sts-test.csv semeval/1/a.tsv sick/SICK_.txt"
    files = [f"sts_general/{file}" for file in general.split()]
    files += ["clinical_pairs/train.csv", "clinicalSTS2019.train.txt", "nli_edits/cad_train.tsv"]
    for file in [*files, "clinical_pairs/test.csv"]:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    monkeypatch.setenv("DATA", str(tmp_path))
    monkeypatch.setenv("N2C2", str(tmp_path))
    monkeypatch.setenv("REVIEW", "examples/pairs.csv")
    monkeypatch.chdir(pytestconfig.rootpath)
    assert Grid.parse(read_yaml(f"configs/{name}.yaml"), name).config({}).output == f"out/{name}"
