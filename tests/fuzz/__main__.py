"""`python -m tests.fuzz SECONDS [TARGET]` fuzzes with fresh seeds, and prints each distinct finding."""

import faulthandler
import signal
import sys
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from factortutor.common.errors import InputError
from tests.fuzz.targets import TARGETS, FuzzContext

CPU_TIMEOUT_SECONDS = 5  # CPU time, so that machine load causes no findings
WALL_TIMEOUT_SECONDS = 90  # for compiled code and threads, which a signal cannot interrupt


class CpuTimeout(BaseException):
    """An input exceeded CPU_TIMEOUT_SECONDS."""


def _raise_cpu_timeout(signal_number, frame):
    raise CpuTimeout


class InputRunner:
    """Run inputs under timeouts, and report each distinct failure once."""

    def __init__(self, last_input_path):
        self.last_input_path, self.target, self.input_counts, self.findings = (
            last_input_path,
            "",
            Counter(),
            set(),
        )

    def run_input(self, fuzz_input, call):
        self.input_counts[self.target] += 1
        self.last_input_path.write_text(ascii(fuzz_input))
        faulthandler.dump_traceback_later(WALL_TIMEOUT_SECONDS, exit=True)
        signal.setitimer(signal.ITIMER_PROF, CPU_TIMEOUT_SECONDS)
        try:
            return call()
        except InputError:
            return None
        except (Exception, CpuTimeout) as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            self.report_finding(fuzz_input, error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            faulthandler.cancel_dump_traceback_later()

    def report_finding(self, fuzz_input, error):
        frames = traceback.extract_tb(error.__traceback__)
        project_frames = [frame for frame in frames if "site-packages" not in frame.filename][-4:]
        if (
            key := (type(error), project_frames[-1].filename, project_frames[-1].lineno)
        ) not in self.findings:
            self.findings.add(key)
            print(f"\n{self.target}: {type(error).__name__}: {str(error)[:200]}", flush=True)
            print(
                *(f"  {frame.filename}:{frame.lineno}: {frame.line}" for frame in project_frames),
                f"  {fuzz_input!a}",
                sep="\n",
                flush=True,
            )


def main(seconds, *target_names):
    target_names = target_names or list(TARGETS)
    faulthandler.enable()
    signal.signal(signal.SIGPROF, _raise_cpu_timeout)
    warnings.simplefilter("error", RuntimeWarning)  # an overflow in NumPy would be displayed as "nan"
    with TemporaryDirectory() as directory:
        runner = InputRunner(Path(directory, "last-input.txt"))
        print(f"After a crash, its input is in {runner.last_input_path}", flush=True)
        fuzz_context = FuzzContext(Path(directory), runner.run_input)
        for runner.target in target_names:
            deadline = time.monotonic() + float(seconds) / len(target_names)
            while time.monotonic() < deadline:
                TARGETS[runner.target](fuzz_context, Random())
        fuzz_context.close()
    print(f"\nInputs: {dict(runner.input_counts)}. Findings: {len(runner.findings)}.")
    return bool(runner.findings)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
