#!/usr/bin/env python3
"""Load-tests a fresh mulgame server on loopback with ghz. See docs/load-testing.md."""

import argparse
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PROTO = ROOT / "proto/mulgame/v1/solver.proto"
SCHEMAS: dict[str, list[str]] = {"reflection": [], "proto": [f"--proto={PROTO}"]}

# The server's default for --max-streams.
CALLS_PER_CONNECTION = 128

HEADER = """\
| calls | schema | concurrency | cache | queries/s | p50 ms | p99 ms | cache hits \
| server CPU µs/query |
|---|---|--:|---|--:|--:|--:|--:|--:|"""


class Failure(Exception):
    """Ends the run with a message."""


def distinct_primes(count: int) -> list[int]:
    """Seeded 32-bit primes whose products fit the signed integers of ghz's templates."""
    rng = random.Random(1)
    primes: set[int] = set()
    while len(primes) < count:
        n = rng.randrange(2**31 + 1, math.isqrt(2**63), 2)
        if all(n % divisor for divisor in range(3, math.isqrt(n) + 1, 2)):
            primes.add(n)
    return sorted(primes)


def unary_data(calls: int, _queries_per_call: int) -> str:
    """ghz takes the next message of an array for each unary call."""
    side = math.isqrt(calls) + 1
    primes = distinct_primes(2 * side)
    targets = [p * q for p in primes[:side] for q in primes[side:]][:calls]
    return json.dumps([{"query": {"game": "GAME_EXACT", "target": str(n)}} for n in targets])


def array_template(calls: int, length: int, item: str) -> str:
    """Renders for each call an array in which every `$target` is new.

    A call multiplies a prime of its own by each of the primes that all calls share.
    """
    primes = [str(prime) for prime in distinct_primes(calls + length)]
    own, shared = " ".join(primes[:calls]), " ".join(primes[calls:])
    return (
        '{{$p := index (splitList " " "' + own + '") .RequestNumber}}'
        '[{{range $i, $q := splitList " " "' + shared + '"}}'
        "{{$target := mul $p $q}}{{if $i}},{{end}}" + item + "{{end}}]"
    )


def stream_data(calls: int, queries_per_call: int) -> str:
    """ghz sends a whole array on each stream."""
    item = '{"id": "{{$i}}", "query": {"game": "GAME_EXACT", "target": "{{$target}}"}}'
    return array_template(calls, queries_per_call, item)


def batch_data(calls: int, queries_per_call: int) -> str:
    """The targets are quoted, or ghz could round them."""
    targets = array_template(calls, queries_per_call, '"{{$target}}"')
    return '{"game": "GAME_EXACT", "targets": ' + targets + "}"


def factor_data(calls: int, queries_per_call: int) -> str:
    return '{"targets": ' + array_template(calls, queries_per_call, '"{{$target}}"') + "}"


# For each configuration, its data and the queries in a call.
DATA: dict[str, tuple[Callable[[int, int], str], int]] = {
    "unary": (unary_data, 1),
    "stream": (stream_data, 100),
    "batch": (batch_data, 250),
    "factor": (factor_data, 250),
}


@dataclass(frozen=True)
class Scenario:
    """One of the ready configurations, with data in which no target repeats."""

    name: str
    calls: int
    queries: int
    flags: Sequence[str]

    @classmethod
    def prepare(cls, name: str, folder: Path) -> "Scenario":
        config, data = HERE / f"{name}.json", folder / name
        calls = json.loads(config.read_text())["total"]
        make_data, queries_per_call = DATA[name]
        data.write_text(make_data(calls, queries_per_call))
        return cls(
            name, calls, calls * queries_per_call, [f"--config={config}", f"--data-file={data}"]
        )


def output_of(*command: str) -> str:
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode != 0:
        raise Failure(f"{Path(command[0]).name} failed: {finished.stderr.strip()}")
    return finished.stdout


@dataclass(frozen=True)
class Server:
    binary: str
    pid: int
    address: str

    def stats(self) -> Counter[str]:
        lines = output_of(self.binary, "stats", f"--server=http://{self.address}").splitlines()
        pairs = (line.split() for line in lines)
        return Counter({name: int(value) for name, value in pairs if value.isdigit()})

    def cpu_seconds(self) -> float:
        """Linux's clock for all the threads of a process, as clock_getcpuclockid(3) names it."""
        return time.clock_gettime(~self.pid << 3 | 2)


@contextmanager
def fresh_server(binary: str, flags: Sequence[str]) -> Iterator[Server]:
    command = [binary, "serve", "--listen=127.0.0.1:0", "--log-format=json", *flags]
    env = {name: value for name, value in os.environ.items() if name != "RUST_LOG"}
    process = subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)
    with process, ThreadPoolExecutor() as background:
        try:
            log = process.stderr or iter(())
            address = listening_address(log)
            # A server whose log goes unread would stall.
            background.submit(list, log)
            yield Server(binary, process.pid, address)
        finally:
            process.terminate()


def listening_address(log: Iterator[str]) -> str:
    line = ""
    for line in log:
        if line.startswith("{") and (event := json.loads(line))["message"] == "listening":
            return str(event["address"])
    raise Failure(f"the server did not start: {line.strip()}")


def check(scenario: Scenario, report: dict[str, Any], counted: Counter[str]) -> None:
    """ghz exits with 0 whatever its calls did, and never looks inside a response."""
    statuses = report["statusCodeDistribution"]
    if statuses != {"OK": scenario.calls}:
        example = next(iter(report["errorDistribution"]), "no error was reported")
        raise Failure(f"{scenario.calls} {scenario.name} calls ended as {statuses}: {example}")
    # A factorization is no verdict.
    verdicts = 0 if scenario.name == "factor" else scenario.queries
    if counted["errors"] or counted["verdicts"] != verdicts:
        raise Failure(
            f"{scenario.queries} {scenario.name} queries got "
            f"{counted['verdicts']} verdicts and {counted['errors']} errors"
        )


def measure(ghz: Sequence[str], scenario: Scenario, server: Server) -> list[str]:
    """Runs ghz once, and returns the figures for a row."""
    before, cpu_before = server.stats(), server.cpu_seconds()
    report = json.loads(output_of(*ghz, *scenario.flags, "--format=json", server.address))
    cpu, counted = server.cpu_seconds() - cpu_before, server.stats() - before
    check(scenario, report, counted)
    nanoseconds = {rank["percentage"]: rank["latency"] for rank in report["latencyDistribution"]}
    return [
        f"{report['rps'] * scenario.queries / scenario.calls:,.0f}",
        f"{nanoseconds[50] / 1e6:.2f}",
        f"{nanoseconds[99] / 1e6:.2f}",
        f"{counted['cache_hits'] / scenario.queries:.0%}",
        f"{cpu * 1e6 / scenario.queries:.2f}",
    ]


def run(args: argparse.Namespace, scenario: Scenario, schema: str, concurrency: int) -> None:
    """Sends the same targets twice to a fresh server."""
    connections = min(
        args.connections or math.ceil(concurrency / CALLS_PER_CONNECTION), concurrency
    )
    ghz = ["ghz", *SCHEMAS[schema], f"--concurrency={concurrency}", f"--connections={connections}"]
    with fresh_server(args.mulgame, args.serve_flags) as server:
        for cache in ["cold", "hot"]:
            cells = [
                scenario.name,
                schema,
                str(concurrency),
                cache,
                *measure(ghz, scenario, server),
            ]
            print("|", " | ".join(cells), "|", flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--mulgame", default=str(ROOT / "target/release/mulgame"), help="the binary to test")
    add("--calls", nargs="+", choices=DATA, default=list(DATA), help="default: all")
    add("--schema", nargs="+", choices=SCHEMAS, default=list(SCHEMAS), help="default: both")
    add("--concurrency", nargs="+", type=positive, default=[1, 50, 500], help="default: 1 50 500")
    add("--connections", type=positive, help=f"default: one for {CALLS_PER_CONNECTION} calls")
    add("serve_flags", nargs="*", metavar="-- FLAG", help="flags for `mulgame serve`")
    return parser.parse_args()


def main() -> None:
    args = parse_args()
    if not shutil.which("ghz"):
        raise Failure("ghz is not on the PATH; see https://ghz.sh")
    if not shutil.which(args.mulgame):
        raise Failure(f"cannot run {args.mulgame}; build it with `cargo build --release`")
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        for name in args.calls:
            scenario = Scenario.prepare(name, Path(folder))
            for schema in args.schema:
                for concurrency in args.concurrency:
                    run(args, scenario, schema, concurrency)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"{Path(__file__).name}: {failure}")
