"""Install the built wheel away from the checkout, with no extras, and use it as a user would."""

import json
import socket
import subprocess
import tempfile
import time
import venv
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parent.parent


def check(folder):
    def run(program, *arguments):
        command = [folder / "env/bin" / program, *arguments]
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout

    venv.create(folder / "env", with_pip=True)
    run("pip", "wheel", "-q", "--no-deps", ROOT)
    run("pip", "install", "-q", "-c", ROOT / "constraints.txt", *folder.glob("*.whl"))
    assert list(folder.glob("env/lib/*/site-packages/reducta/py.typed"))
    run("reducta", "examples", "copies")
    rules = json.loads(run("reducta", "rules", "copies/webct.csv", "--json"))
    assert rules["key_assessments"] == ["Quiz3", "Quiz5", "Quiz6"]
    groups = json.loads(run("reducta", "groups", "copies/observations.csv", "--json"))
    assert groups["concept_count"] == 17
    assert b"reducta" in front_page(folder / "env/bin/reducta")


def front_page(reducta):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([reducta, "serve", "--no-browser", "--port", str(port)]) as server:
        try:
            for _ in range(120):
                try:
                    return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/").read()
                except URLError:
                    time.sleep(0.5)
            raise TimeoutError("the page did not answer")
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch))
    print("The wheel works.")
