import pytest
import yaml

from clinsts.cli.main import main
from clinsts.scoring.pairs import Pair
from tests.tiny_models import made_up_pairs, save_tiny_model, write_pairs


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, own_cache):
    """Runs a command on a config: a tiny backbone and made-up pairs, changed by the keywords."""
    home = tmp_path_factory.mktemp("graphs")
    pairs = [Pair(*pair.texts, pair.score) for pair in made_up_pairs(120)]
    stage = {"data": write_pairs(home / "pairs.csv", pairs), "learning_rate": 3e-3, "epochs": 5}
    usual = {"backbone": save_tiny_model(home / "bert"), "resources": {"workers": 0}}

    def run(name, command="train", clinical=None, status=0, **fields):
        fields = usual | {"method": "graph", "output": str(home / name)} | fields
        fields["clinical"] = stage | {"batch_size": 8} | (clinical or {})
        (home / f"{name}.yaml").write_text(yaml.safe_dump(fields))
        assert main([command, str(home / f"{name}.yaml")]) == status
        return home / name

    return run
