"""The `ldpc` package, in a process of its own: it has no build for Python 3.15.

Each line in is a job, in JSON. Each line out has the seconds that decoding took, and each frame's iterations.
"""

import json
import sys
import time

import ldpc
import numpy as np

if __name__ == "__main__":
    for line in sys.stdin:
        job = json.loads(line)
        if "checks" in job:
            matrix = np.zeros((len(job["checks"]), job["n"]), np.uint8)
            for row, bits in zip(matrix, job["checks"], strict=True):
                row[bits] = 1
            decoder = ldpc.BpDecoder(matrix, **job["options"])
        frames, iterations = np.array(job["words"], np.uint8), []
        decoder.decode(frames[0])  # untimed, to wake the core
        started_at = time.perf_counter()
        for word in frames:
            decoder.decode(word)
            iterations.append(decoder.iter)
        print(json.dumps([time.perf_counter() - started_at, iterations]), flush=True)
