"""`serve --read-only` as a process that may read the ledger and its folder, and no more."""

import os
import re
import shutil
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.store.tools import LEDGERS, files_in


@pytest.fixture
def guest():
    """The start of a command line. The root user first gives up the right to write anywhere."""
    if os.getuid():
        return [sys.executable, "-m", "evidence"]
    if not shutil.which("setpriv"):
        pytest.skip("permissions do not bind the root user")
    return ["setpriv", "--bounding-set=-dac_override", sys.executable, "-m", "evidence"]


def test_a_user_who_cannot_write_the_ledger_can_serve_it(guest):
    (share := Path("share")).mkdir()
    Path(db := shutil.copy(LEDGERS / "0001.db", share)).chmod(0o444)
    share.chmod(0o555)
    before = files_in(share)
    write = [*guest, "log", "e", "--study", "s", "--lr", "2", "--db", db]
    refusal = subprocess.run(write, capture_output=True, text=True, check=False).stderr
    assert re.search("Nothing was changed.*older format.*Permission denied", refusal)

    serve = [*guest, "serve", "--read-only", "--port", "0", "--db", db]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[1])

            def ask(method, path):
                connection = HTTPConnection("127.0.0.1", port, timeout=60)
                connection.request(method, path)
                with connection.getresponse() as answer:
                    found = answer.status, answer.read().decode(errors="replace")
                connection.close()
                return found

            status, home = ask("GET", "/")
            assert (status, "priming" in home) == (200, True)
            links = set(re.findall(r'href="(/[^"#]*)', home)) | {"/result/1"}
            assert len(links) > 5
            assert {ask("GET", link.replace("&amp;", "&"))[0] for link in links} == {200}
            assert ask("POST", "/log")[0] == 403
        finally:
            server.terminate()
    assert files_in(share) == before
