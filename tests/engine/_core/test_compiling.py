"""Compiled kernels last as long as the engine's source does, and no longer."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.servers import ROOT

KERNEL = "from engine._core.compiling import kernel\n{imports}\n@kernel()\ndef {name}():\n    return {value}\n"
SCRIPT = "from engine.caller import caller; print(caller(), len(caller.stats.cache_hits))"


@pytest.mark.parametrize("cache_folder", ["", "cache"], ids=["beside the code", "NUMBA_CACHE_DIR"])
def test_a_change_in_a_callee_is_compiled_and_the_old_files_go(tmp_path, cache_folder):
    package = tmp_path / "engine"
    (package / "_core").mkdir(parents=True)
    (package / "textbook").mkdir()
    (package / "__init__.py").touch()
    shutil.copy(ROOT / "engine/_core/compiling.py", package / "_core")
    (package / "caller.py").write_text(
        KERNEL.format(imports="from engine.callee import callee", name="caller", value="10 * callee()")
    )

    def install_and_run(value, modified):
        (package / "callee.py").write_text(KERNEL.format(imports="", name="callee", value=value))
        os.utime(package / "callee.py", (modified, modified))
        environment = os.environ | {"NUMBA_CACHE_DIR": cache_folder}
        output = subprocess.check_output([sys.executable, "-B", "-c", SCRIPT], cwd=tmp_path, env=environment)
        result, hits = map(int, output.split())
        return result, hits, set(tmp_path.rglob("*.nb[ic]"))

    result, hits, files = install_and_run(1, modified=1e9)
    assert (result, hits) == (10, 0) and files
    (package / "textbook/gibbs.py").write_text("# A student's note")
    assert install_and_run(1, modified=2e9) == (10, 1, files)
    # The same size and the same date: only the text tells the two apart.
    result, hits, new_files = install_and_run(2, modified=2e9)
    assert (result, hits) == (20, 0) and len(new_files) == len(files) and not new_files & files
