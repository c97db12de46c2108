"""What earlier releases stored still opens, and still gives the answers that it gave."""

import gzip
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from stored_cases import CASES, opened, stored_forms

import svrpath_nb as sv

TESTS = Path(__file__).parent
RELEASES = {file.name: pickle.loads(gzip.decompress(file.read_bytes())) for file in TESTS.glob("data/stored_*.gz")}


def assert_whole(name, old, answer):
    make, ask = CASES[name]
    assert isinstance(old, type(make())) and repr(old)
    if hasattr(old, "get_params"):
        assert clone(old).get_params().keys() == make().get_params().keys()
    assert_allclose(ask(old), answer, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("release, name", [(file, name) for file in sorted(RELEASES) for name in RELEASES[file]])
def test_what_a_release_stored_opens(release, name):
    forms, answer = RELEASES[release][name]
    for route, stored in forms.items():
        assert_whole(name, opened(route, stored), answer)


def test_the_pickles_of_the_first_release_open():
    for name, (old, answer) in pickle.loads(gzip.decompress((TESTS / "data/pickles_0.1.0.gz").read_bytes())).items():
        assert_whole(name, old, answer)


def test_an_old_model_is_stored_again_with_or_without_its_rows():
    forms, answer = RELEASES["stored_0.1.1.gz"]["elastic net CV"]
    old = opened("pickle", forms["pickle"])
    with pytest.raises(ValueError, match="keep_data"):
        pickle.loads(pickle.dumps(old)).path_.at(0.0123)
    for route, stored in stored_forms(old.set_params(keep_data=True)).items():
        assert_whole("elastic net CV", opened(route, stored), answer)


REOPEN = """
import sys, numpy as np, svrpath_nb, test_old_releases as tests
assert svrpath_nb.SVRPath.__module__.startswith("svrpath_nb.moved_")
np.seterr(all="ignore")
for release in tests.RELEASES.values():
    for name, (forms, answer) in release.items():
        np.testing.assert_allclose(tests.CASES[name][1](tests.opened("pickle", forms["pickle"])), answer, 1e-6, 1e-6)
"""


def test_every_class_may_move(tmp_path):
    caches = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(Path(sv.__file__).parent, tmp_path / "svrpath_nb", ignore=caches)
    folders = [folder.name for folder in package.iterdir() if folder.is_dir()]
    for file in package.rglob("*.py"):
        pattern = rf"(from \.\.|from svrpath_nb\.)({'|'.join(folders)})\b"
        file.write_text(re.sub(pattern, r"\1moved_\2", file.read_text(encoding="utf-8")), encoding="utf-8")
    for name in folders:
        (package / name).rename(package / f"moved_{name}")
    env = os.environ | {"PYTHONPATH": str(TESTS), "NUMBA_DISABLE_JIT": "1"}
    result = subprocess.run([sys.executable, "-c", REOPEN], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
