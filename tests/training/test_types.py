import pytest

from clinsts.cli.main import main
from clinsts.scoring.pairs import read_pairs
from clinsts.text.sentence_types import load_classifier
from clinsts.training.types import ALGORITHMS, FOREST, best_storable, fit

SENTENCES = {"EDU": "Teaching on topic {}", "CON": "Consent form {}", "REC": "Specimen jar {}"}


def write_labels(path, types):
    rows = [f"{SENTENCES[t].format(n)},unlabelled {t} {n},{t}," for t in types for n in range(10)]
    path.write_text("\n".join(["s1,s2,type1,type2", *rows]))
    return str(path)


@pytest.mark.slow
def test_the_command_compares_the_algorithms_and_stores_one(tmp_path, capsys):
    labels, target = write_labels(tmp_path / "labels.csv", SENTENCES), str(tmp_path / "types.npz")
    assert main(["types", labels, "--to", target, "--test", labels]) == 0
    table = capsys.readouterr().out.splitlines()[1:-1]
    assert [row.rsplit(maxsplit=2) for row in table] == [[a, "1.000", "1.000"] for a in ALGORITHMS]
    assert load_classifier(target).classify(["consent form", "jar 99"]) == ["CON", "REC"]


@pytest.mark.parametrize("algorithm", sorted(set(ALGORITHMS) - {FOREST}))
@pytest.mark.parametrize("types", [["EDU", "CON"], list(SENTENCES)])
def test_each_linear_algorithm_survives_storing(tmp_path, algorithm, types):
    pairs = read_pairs(write_labels(tmp_path / "labels.csv", types))
    fit(algorithm, pairs).classifier().save(tmp_path / "types.npz")
    stored = load_classifier(str(tmp_path / "types.npz"))
    assert stored.classify([SENTENCES[name].format("new") for name in types]) == types


def test_the_forest_is_never_the_one_stored():
    assert best_storable({"linear SVC": 0.8, FOREST: 0.9}) == "linear SVC"


@pytest.mark.parametrize("content", ["s1,s2\na,b", "s1,s2,type1,type2\na,b,MED,DRUG"])
def test_missing_or_unknown_labels_are_refused(tmp_path, capsys, content):
    (tmp_path / "labels.csv").write_text(content)
    assert main(["types", str(tmp_path / "labels.csv"), "--to", str(tmp_path / "t.npz")]) == 1
    assert "MED, EDU, ADM" in capsys.readouterr().err
