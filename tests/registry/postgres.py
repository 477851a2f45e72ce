"""A private PostgreSQL server, reached only through a Unix socket in its own folder."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "hunter2-of-the-tests"


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@contextmanager
def server():
    """Yields a function that creates a database and returns its URL."""
    import psycopg

    # The server refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="scanner-pg-") as folder:

        def run(program, *arguments):
            command = [programs() / program, "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def create(encoding="UTF8"):
            name = f"test_{uuid.uuid4().hex}"
            with psycopg.connect(
                host=folder, user="scanner", password=PASSWORD, dbname="postgres", autocommit=True
            ) as db:
                db.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
            return f"postgresql://scanner:{PASSWORD}@/{name}?host={folder}"

        Path(folder, "password").write_text(PASSWORD)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, user)
        run("initdb", "-U", "scanner", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-locale", "-N")
        run("pg_ctl", "-l", "log", "-o", f"-k {folder} -c listen_addresses= -c fsync=off", "start")
        try:
            yield create
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
