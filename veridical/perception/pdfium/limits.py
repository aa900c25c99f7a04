"""Ends this process when a file takes too much memory, in each system's own way."""

import ctypes
import os
import struct
import sys
import threading
import time
from contextlib import suppress

_JOB_LIMITS, _PROCESS_MEMORY = 9, 0x100


def limit_memory(most_bytes: int) -> None:
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = struct.pack("16xI92xQ24x", _PROCESS_MEMORY, most_bytes)
        kernel.SetInformationJobObject(job, _JOB_LIMITS, limits, len(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform != "darwin":
            with suppress(ValueError):  # There is a lower limit already.
                resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
            return

        def watch() -> None:
            while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < most_bytes:
                time.sleep(0.1)
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()
