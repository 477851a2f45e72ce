import os
import subprocess
import sys
from pathlib import Path


def test_the_demo_finds_the_hidden_copy_and_leaves_the_users_registry_alone(tmp_path):
    demo = Path(__file__).parents[2] / "examples/demo.py"
    environment = os.environ | {"SCANNER_DB": str(tmp_path / "own.db")}
    output = subprocess.check_output([sys.executable, demo], cwd=tmp_path, env=environment, text=True)
    header, finding = output.split("$ scanner findings")[1].splitlines()[1:]
    assert header.startswith("ID")
    assert finding.split()[1:7] == ["repos/webshop", "attributed", "open", "ledger", "Birch", "Retail"]
    assert not list(tmp_path.iterdir())
