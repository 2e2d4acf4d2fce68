"""Running Java in the background and ending it cleanly, which each system does in its own way."""

import locale
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from arborvec.errors import InputError
from arborvec.output import log

WINDOWS = os.name == "nt"
# Gives a process a hidden console of its own, so that closing the user's does not end it.
CREATE_NO_WINDOW = 0x08000000

# Windows has no SIGTERM. Java runs its shutdown hooks on Ctrl-C, which only a process on the same
# console can send, and a process has one console. So another process joins Java's to send it.
_PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
joined = kernel.AttachConsole(int(sys.argv[1])) and kernel.SetConsoleCtrlHandler(None, True)
sys.exit(0 if joined and kernel.GenerateConsoleCtrlEvent(0, 0) else 1)
"""


def java_environment() -> dict[str, str]:
    """Ours, with a locale in which Java reads paths as Python writes them."""
    # In the C locale Python takes paths for UTF-8, and Java can open none but ASCII ones.
    differs = sys.getfilesystemencoding() == "utf-8" and locale.getencoding().upper() != "UTF-8"
    return {**os.environ, **({"LC_ALL": "C.UTF-8"} if differs and not WINDOWS else {})}


def java_bytes(path: Path, variable: str) -> bytes:
    """A path as Java reads its arguments: in the system's encoding, on Windows the ANSI one."""
    if not WINDOWS:
        return os.fsencode(path)
    try:
        return path.as_posix().encode(locale.getencoding())
    except UnicodeEncodeError as error:
        raise InputError(
            f"Java cannot open {path}, since this system's code page ({locale.getencoding()}) "
            f"lacks {error.object[error.start]!r}. Set {variable} to a folder with a plain name, "
            r"such as C:\arborvec."
        ) from error


def start_in_background(command: list[str], folder: Path, output: IO[bytes]) -> int:
    """The id of a new process that outlives this one and its terminal."""
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        cwd=folder,
        env=java_environment(),
        start_new_session=not WINDOWS,
        creationflags=CREATE_NO_WINDOW if WINDOWS else 0,
    ).pid


def end(pid: int, patience_seconds: float) -> None:
    """Ask the process to end, and wait. It is killed only if it cannot be asked, or does not."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if not (_ask_to_end(process) and _ends(process, patience_seconds)):
            log.warning("Neo4j did not stop, so it is killed. It recovers at its next start.")
            process.kill()
            _ends(process, patience_seconds)


def _ask_to_end(process: psutil.Process) -> bool:
    if not WINDOWS:
        process.terminate()
        return True
    command = [sys.executable, "-I", "-c", _PRESS_CTRL_C, str(process.pid)]
    return subprocess.run(command, creationflags=CREATE_NO_WINDOW).returncode == 0


def _ends(process: psutil.Process, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
