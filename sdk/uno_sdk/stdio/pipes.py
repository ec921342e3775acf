"""The operations on a program and its pipes that differ between systems."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import time
from typing import NoReturn

_PAUSE = 0.002

if sys.platform == "win32":
    import ctypes
    import msvcrt

    import pywintypes
    import win32pipe

    def has_input(pipe: int, seconds: float) -> bool:
        deadline = time.perf_counter() + seconds
        with contextlib.suppress(pywintypes.error):  # A read will show that it has closed.
            while not win32pipe.PeekNamedPipe(msvcrt.get_osfhandle(pipe), 0)[1]:
                if time.perf_counter() >= deadline:
                    return False
                time.sleep(_PAUSE)
        return True

    def wait_until_read(read_end: int, write_end: int, reader: subprocess.Popen[bytes]) -> None:
        # Peeking at the read end would queue behind the program's next read, and never return.
        os.close(read_end)
        with contextlib.suppress(OSError):
            os.fsync(write_end)  # On a pipe this waits until all is read, or the reader has gone.

    def exit_as(status: int) -> NoReturn:
        sys.exit(ctypes.c_int32(status).value)  # Python accepts only a signed status.

else:
    import fcntl
    import select
    import signal
    import termios

    def has_input(pipe: int, seconds: float) -> bool:
        """Wait until a read would not block, and return whether that came in time."""
        return bool(select.select([pipe], [], [], seconds)[0])

    def wait_until_read(read_end: int, write_end: int, reader: subprocess.Popen[bytes]) -> None:
        """Wait until the reader has emptied the pipe or has exited, and close `read_end`."""
        while any(fcntl.ioctl(read_end, termios.FIONREAD, bytes(4))) and reader.poll() is None:
            time.sleep(_PAUSE)
        os.close(read_end)

    def exit_as(status: int) -> NoReturn:
        """Exit with the same status as another process, or die of the same signal."""
        if status < 0:
            with contextlib.suppress(OSError):  # SIGKILL has no handler to reset.
                signal.signal(-status, signal.SIG_DFL)
            os.kill(os.getpid(), -status)
        sys.exit(status)
