"""Times whole processes in a scratch account."""

import itertools
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Work:
    """One command to measure. It must print `expects`, so that a quick failure never counts as speed."""

    argv: list[str]
    stdin: Path = Path(os.devnull)
    expects: str = ""
    state: str = "state"


@dataclass
class Cost:
    milliseconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.milliseconds:,.1f} ms, {self.megabytes:.0f} MB"


class Account:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.project = home / "project"
        self.project.mkdir()
        self.run(Work(["git", "init", "-q"]))

    def file(self, name: str, text: str) -> Path:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, work: Work, wrapper: tuple[str, ...] = ()) -> float:
        """Runs the work once, and returns its milliseconds."""
        env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "PROCTOR_HOME": str(self.home / work.state)}
        printed = self.home / "printed"
        with work.stdin.open("rb") as stdin, printed.open("wb") as stdout:
            start = time.perf_counter()
            subprocess.run([*wrapper, *work.argv], cwd=self.project, env=env, stdin=stdin, stdout=stdout, stderr=stdout)
            elapsed = time.perf_counter() - start
        output = printed.read_text(errors="replace")
        if work.expects not in output:
            raise SystemExit(f"{work.argv} did not print {work.expects!r}: {output[-500:]}")
        return elapsed * 1000

    def compare(self, runs: int, *works: Work) -> list[Cost]:
        """The median time and peak memory of each work. They take turns, so that they share the machine's noise."""
        return self.compare_sequences(runs, *(itertools.repeat([work]) for work in works))

    def compare_sequences(self, runs: int, *sides: Iterator[list[Work]]) -> list[Cost]:
        """Likewise, where each run of a side is several processes, made anew."""
        memory = [max(map(self.peak_megabytes, next(side))) for side in sides]
        rounds = [[sum(map(self.run, next(side))) for side in sides] for _ in range(runs)]
        return [Cost(statistics.median(times), peak) for times, peak in zip(zip(*rounds), memory)]

    def peak_megabytes(self, work: Work) -> float:
        report = self.home / "peak"
        self.run(work, ("/usr/bin/time", "--quiet", "--format=%M", f"--output={report}"))
        return int(report.read_text()) * 1024 / 1e6
