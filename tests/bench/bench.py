"""Times one cost and gradient of the sigmoid network in chalkgrad, NumPy, PyTorch and JAX.

Each contender is a process of its own, so that no two thread pools meet. It is started with its name, a folder, m and
the layer sizes. It reads the raw doubles x, y and parameters from the folder, writes its cost and unrolled gradient
there under its name, and prints "ready". Then, for each number of seconds that it is sent, it repeats the call for that
long and prints the median time.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import numpy as np

WORKLOADS = {
    "tiny": (5, [3, 5, 3]),
    "ex4": (5000, [400, 25, 10]),
    "ex4x10": (50000, [400, 25, 10]),
    "batch": (64, [784, 128, 10]),
    "wide": (4096, [784, 512, 256, 10]),
}
OURS = ["autodiff", "hand"]
PEERS = ["NumPy", "PyTorch", "JAX"]
SECONDS_A_TURN = 0.4
# Idle threads spin for a while before they sleep, and would slow the next contender.
SECONDS_BETWEEN_TURNS = 0.25


def write_problem(folder, m, layers):
    random = np.random.default_rng(1)
    random.random((m, layers[0])).tofile(folder / "x")
    np.eye(layers[-1])[random.integers(layers[-1], size=m)].tofile(folder / "y")
    count = sum((inputs + 1) * outputs for inputs, outputs in itertools.pairwise(layers))
    random.uniform(-0.12, 0.12, count).tofile(folder / "parameters")


def require_agreement(folder):
    ours = np.fromfile(folder / "autodiff")
    for name in OURS + PEERS:
        theirs = np.fromfile(folder / name)
        for what, part in ("cost", slice(1)), ("gradient", slice(1, None)):
            difference = np.linalg.norm(ours[part] - theirs[part]) / np.linalg.norm(ours[part] + theirs[part])
            if not difference < 1e-12:
                sys.exit(f"The {what} by {name} differs from autodiff's by {difference:.1e}, so nothing was timed.")


def peak_megabytes(pid):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


def race(contender, m, layers, rounds):
    """Each contender's median seconds over the rounds, and autodiff's peak memory."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        write_problem(Path(folder), m, layers)
        processes = {}
        for name in OURS + PEERS:
            program = [contender] if name in OURS else [sys.executable, Path(__file__).with_name("peers.py")]
            command = [*program, name, folder, str(m), *map(str, layers)]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            processes[name] = running.enter_context(process)
            if process.stdout.readline() != "ready\n":
                sys.exit(f"{name} did not start; its message is above.")
        require_agreement(Path(folder))
        times = {name: [] for name in processes}
        for _, (name, process) in itertools.product(range(rounds), processes.items()):
            time.sleep(SECONDS_BETWEEN_TURNS)
            print(SECONDS_A_TURN, file=process.stdin, flush=True)
            times[name].append(float(process.stdout.readline()))
        return {name: statistics.median(times[name]) for name in times}, peak_megabytes(processes["autodiff"].pid)


def operations(m, layers):
    """Those of the matrix products: forward, Θ's gradient and, but for the first layer, the step back."""
    products = [2 * m * (inputs + 1) * outputs for inputs, outputs in itertools.pairwise(layers)]
    return 3 * sum(products) - products[0]


def whole_process(command, rounds):
    """The median seconds of a command, and what it last printed."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        output = subprocess.check_output(command, text=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times), output


def main():
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__.splitlines()[0])
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=WORKLOADS, help="these workloads alone")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=7, metavar="N", help="turns each (7)")
    arguments = parser.parse_args()
    contender = arguments.build / "tests/bench/contender"

    # OpenBLAS then says which processor's kernels it uses.
    rate = float(subprocess.check_output([contender, "dgemm"], env=os.environ | {"OPENBLAS_VERBOSE": "2"}))
    print(", ".join(f"{package} {version(package)}" for package in ["numpy", "torch", "jax"]))
    print(f"Milliseconds for one cost and gradient. The bound is the matrix products at {rate / 1e9:.0f} GFLOP/s.\n")
    print("".join(f"{heading:>10}" for heading in ["workload", *OURS, *PEERS, "bound", "speed-up", "peak MB"]))
    for workload in arguments.only:
        m, layers = WORKLOADS[workload]
        seconds, megabytes = race(contender, m, layers, arguments.rounds)
        speed_up = min(seconds[peer] for peer in PEERS) / seconds["autodiff"]
        cells = "".join(f"{1000 * value:10.3g}" for value in [*seconds.values(), operations(m, layers) / rate])
        print(f"{workload:>10}{cells}{speed_up:9.2f}x{megabytes:10.0f}", flush=True)
    print("\nAll five got the same cost and gradient. The speed-up is the fastest peer's time over autodiff's.")

    seconds, _ = whole_process([arguments.build / "lib/cli/chalkgrad", "train", "digits"], arguments.rounds)
    print(f"chalkgrad train digits, the whole process: {seconds:.2f} s")
    seconds, megabytes = whole_process([contender, "chain"], arguments.rounds)
    print(
        f"A chain of a million additions, built, differentiated and freed: {seconds:.2f} s, {float(megabytes):.0f} MB"
    )


if __name__ == "__main__":
    main()
