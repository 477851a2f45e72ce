import subprocess
import sys

_SHOW_JOBS = """
import pathlib, sys
from jobs.scan.session import ray_session

with ray_session(None, 1, pathlib.Path(sys.argv[1])):
    from ray._private import state

    print([job["Entrypoint"] for job in state.jobs()])
"""


def test_ray_is_not_told_the_command_line(tmp_path):
    command = [sys.executable, "-c", _SHOW_JOBS, tmp_path, "--db", "postgresql://scanner:s3cret@127.0.0.1/marks"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "['scanner run']\n"
