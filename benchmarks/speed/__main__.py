"""Proctor's speed beside its peers. Run it through scripts/benchmark, which installs and isolates them."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import inputs
from measure import Account, Cost, Work

Row = tuple[str, Cost, str, Cost]
COMMAND = inputs.COMMANDS[1][0]


def hook_call(account: Account, state: str = "state") -> Work:
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "cwd": str(account.project),
        "tool_name": "Bash",
        "tool_use_id": "t",
        "tool_input": {"command": COMMAND},
    }
    account.file("project/src/lib.rs", "fn parse() {}\n")
    return Work(["proctor", "hook", "claude-code"], account.file("event", inputs.json_lines([event])), '"allow"', state)


def hook(account: Account) -> Iterator[Row]:
    ours = hook_call(account)
    cost, peer = account.compare(100, ours, Work(["cc-safety-net", "hook", "--claude-code"], ours.stdin))
    yield "PreToolUse hook", cost, "cc-safety-net", peer


def history(account: Account) -> Iterator[Row]:
    late, first = hook_call(account, "used"), hook_call(account)
    place = {"session": "s", "cwd": str(account.project), "tool": "bash"}
    requests = ({**place, "turn": str(n // 50), "arguments": {"command": f"echo {n}"}} for n in range(10_000))
    earlier = account.file("requests", inputs.json_lines(requests))
    account.run(Work(["proctor", "review", "--json"], earlier, '"allow"', "used"))
    cost, base = account.compare(50, late, first)
    yield "hook after 10,000 reviews", cost, "in a new store", base


def redact(account: Account) -> Iterator[Row]:
    def work(name: str, text: str, expects: str = "") -> Work:
        return Work(["proctor", "redact"], account.file(name, text), expects)

    log, longer = (work(f"{size}.log", inputs.build_log(size), "[REDACTED:") for size in (20, 200))
    scan = Work(["kingfisher", "scan", str(log.stdin), "--no-validate", "--no-update-check"], expects="Bytes")
    cost, peer, tenfold = account.compare(5, log, scan, longer)
    yield "redact, 20 MB log", cost, "kingfisher", peer
    yield "redact, 200 MB log", tenfold, "20 MB", cost
    small, large = account.compare(3, *(work(f"{size}.line", inputs.hostile_line(size)) for size in (2, 20)))
    yield "redact, hostile 20 MB line", large, "2 MB", small


def commit_tree(account: Account, files: int) -> None:
    for number in range(files):
        account.file(f"project/crate{number // 400}/part{number // 20 % 20}/{number}.rs", f"// {number}\n" * 40)
    # Both tools read a file again while its time is too recent to trust.
    time.sleep(3)
    commit = "git add -A && git -c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm tree"
    account.run(Work(["sh", "-c", commit]))


def turn(account: Account) -> Iterator[Row]:
    def event(name: str, expects: str = "", **fields: object) -> Work:
        payload = {"hook_event_name": name, "session_id": "s", "cwd": str(account.project), **fields}
        return Work(["proctor", "hook", "claude-code"], account.file(name, inputs.json_lines([payload])), expects)

    def one_turn(number: int) -> list[Work]:
        account.run(event("UserPromptSubmit", prompt="Go on."))
        account.file("project/crate0/part0/0.rs", f"// edit {number}\n")
        call = {"tool_name": "Bash", "tool_use_id": f"t{number}", "tool_input": {"command": "cargo test"}}
        return [
            event("PreToolUse", **call),
            event("PostToolUse", **call, tool_response={"stdout": f"running 41 tests\n\n{inputs.PASSED}\n", "stderr": ""}),
            event("Stop", "PASSED", last_assistant_message="All tests pass."),
        ]

    commit_tree(account, 20_000)
    account.run(event("SessionStart", source="startup"))
    turns = map(one_turn, itertools.count())
    for more, label in ((1, "one contract"), (7, "eight contracts")):
        for _ in range(more):
            account.run(Work(["sh", "-c", "proctor new task && proctor criterion add-test --command 'cargo test'"]))
        cost, peer = account.compare_sequences(15, turns, itertools.repeat([Work(["git", "status"], expects="modified")]))
        yield f"a check's two hooks and the stop, 20,000 files, {label}", cost, "git status", peer


def verify(account: Account) -> Iterator[Row]:
    costs = []
    for files in (20_000, 200_000):
        commit_tree(account, files)
        account.run(Work(["sh", "-c", f"proctor new {files} && proctor criterion add-command true"]))
        account.run(Work(["proctor", "run", "--", "true"]))
        ours = Work(["proctor", "verify", "--json"], expects='"status":"passed"')
        cost, peer = account.compare(15, ours, Work(["git", "status"], expects="clean"))
        costs.append(cost)
        yield f"verify, {files:,} unchanged files", cost, "git status", peer
    yield "verify, 200,000 unchanged files", costs[1], "20,000", costs[0]


def integrity(account: Account) -> Iterator[Row]:
    for number in range(20_000):
        folder = f"project/package{number // 400}/part{number // 20 % 20}"
        if number % 10:
            account.file(f"{folder}/module{number}.py", inputs.python_module(number))
        else:
            account.file(f"{folder}/test_module{number + 1}.py", inputs.python_tests(number + 1))
    commit = "git add -A && git -c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm tree"
    account.run(Work(["sh", "-c", commit]))
    time.sleep(3)
    status = Work(["git", "status"], expects="On branch")
    first = Work(["sh", "-c", 'PROCTOR_HOME=$(mktemp -d "$HOME/new.XXXXXX") proctor new first'], expects="Started")
    cost, peer = account.compare(5, first, status)
    yield "first baseline, 20,000 files with 2,000 test files", cost, "git status", peer

    account.run(Work(["sh", "-c", "proctor new later && proctor criterion add-command true"]))
    account.file("project/package0/part0/test_module1.py", inputs.python_tests(1).replace("assert", "pass  #", 1))
    time.sleep(3)
    for state in ("state", "bare"):
        account.run(Work(["proctor", "run", "--", "true"], state=state))
    ours = Work(["proctor", "verify", "--json"], expects='"holds":true')
    bare = Work(["proctor", "verify", "--json"], expects='"test_changes":[]', state="bare")
    cost, base = account.compare(15, ours, bare)
    yield "verify, with one test weakened", cost, "with no baseline", base


def audit(account: Account) -> Iterator[Row]:
    logs = [account.file(f"{n}.jsonl", inputs.json_lines(inputs.transcript(n, account.project))) for n in (10**4, 10**5)]
    ours = [Work(["proctor", "audit", "--json", str(log)], expects='"status":"passed"') for log in logs]
    small, large, peer = account.compare(5, *ours, Work(["proof-of-done", "audit", str(logs[0])], expects="laim"))
    yield "audit, 100,000 events", large, "10,000", small
    yield "audit, 10,000 events", small, "proof-of-done", peer


def logs(account: Account) -> Iterator[Row]:
    """The five largest Claude Code logs in the folder that $LOGS names."""
    if "LOGS" not in os.environ:
        return
    by_size = sorted(Path(os.environ["LOGS"]).rglob("*.jsonl"), key=lambda log: -log.stat().st_size)
    for log in itertools.islice((log for log in by_size if b'"parentUuid"' in log.read_bytes()), 5):
        ours = Work(["proctor", "audit", "--json", str(log)], expects='"claims"')
        cost, peer = account.compare(5, ours, Work(["proof-of-done", "audit", str(log)], expects="laim"))
        yield f"audit, a real log of {log.stat().st_size / inputs.MEGABYTE:.0f} MB", cost, "proof-of-done", peer


def dsh(account: Account) -> Iterator[Row]:
    script = Path(__file__).parents[1] / "dsh-session.mjs"
    subprocess.run(["node", script], env={"PATH": os.environ["PATH"], "HOME": str(account.home)}, check=True)
    yield from ()


BENCHMARKS: list[Callable[[Account], Iterator[Row]]] = [hook, history, redact, turn, verify, integrity, audit, logs, dsh]


def main(names: list[str]) -> None:
    known = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    if not set(names) <= set(known):
        raise SystemExit(f"the benchmarks are: {', '.join(known)}")
    print("| Work | Proctor | Beside | Its cost | Time ratio |\n|---|---|---|---|---|")
    for name in names or known:
        # The temp folder may be in memory, where a sync costs nothing.
        with tempfile.TemporaryDirectory(prefix="proctor-benchmark-", dir=Path.home()) as home:
            for work, cost, beside, other in known[name](Account(Path(home))):
                print(f"| {work} | {cost} | {beside} | {other} | {cost.milliseconds / other.milliseconds:.2f} |", flush=True)


main(sys.argv[1:])
