"""Runs `heddle tune`, and interrupts it and its program once it has come to its second region."""

import os
import signal
import subprocess
import sys

signal.signal(signal.SIGINT, signal.default_int_handler)
with subprocess.Popen(
    sys.argv[1:], stderr=subprocess.PIPE, text=True, start_new_session=True
) as tuner:
    started = 0
    for line in tuner.stderr:
        if line.startswith("heddle: tuning"):
            started += 1
            if started == 2:
                os.killpg(tuner.pid, signal.SIGINT)
sys.exit(tuner.returncode)
