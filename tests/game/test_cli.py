"""The command line as a process: signal handling and startup imports."""

import os
import signal
import subprocess
import sys
import time

import pytest

from game.testing import puppet
from recognizer.formats.npz import write_npz
from recognizer.formats.recording.reader import read_recording

requires_posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def start_process(*arguments, **popen_options):
    """Start the CLI with the default SIGINT handler, because a shell's background jobs ignore that signal."""
    return subprocess.Popen(
        [sys.executable, "-m", "main", *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **popen_options,
    )


@requires_posix
@pytest.mark.parametrize("options", [["--headless", "--realtime"], []], ids=["headless", "window"])
def test_sigint_exits_without_traceback_and_closes_recording(tmp_path, options):
    path = tmp_path / "bout.match"
    with start_process("demo", "--sport", "boxing", "--record", path, *options) as process:
        while process.poll() is None and not (path.exists() and b"PLAY" in path.read_bytes()[-30_000:]):
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("", 130)
    assert read_recording(path).is_complete


@requires_posix
@pytest.mark.parametrize("file_count", [1, 200], ids=["output fits buffer", "output exceeds buffer"])
def test_broken_pipe_exits_without_traceback(tmp_path, file_count):
    write_npz(puppet("boxing", [(1, "jab_left")], 2), path := tmp_path / "jab.npz")
    with start_process("detect", "--sport", "boxing", *[path] * file_count, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == ""


def test_importing_cli_loads_no_slow_library():
    code = "import sys, game.cli; print(*{'numba', 'sklearn', 'matplotlib', 'pygame'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_unexpected_eof_error_keeps_its_traceback():
    script = "import pickle, game.cli; game.cli.app.command('load')(lambda: pickle.loads(b'')); game.cli.main()"
    result = subprocess.run([sys.executable, "-c", script, "load"], capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "EOFError" in result.stderr and "Aborted" not in result.stderr
