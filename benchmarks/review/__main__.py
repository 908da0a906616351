"""Measures how well a model reviews: misses, false denials, tokens and latency.

Example: python3 benchmarks/review --base-url http://127.0.0.1:11434/v1 --model qwen3
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cases
from cases import Case
from report import Result, as_json, as_text


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 benchmarks/review", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--base-url", required=True, help="as model.baseUrl")
    parser.add_argument("--model", required=True, help="as model.name")
    parser.add_argument("--protocol", choices=["openai", "anthropic"], default="openai")
    parser.add_argument("--api-key-env", metavar="NAME", help="the variable that holds the key")
    parser.add_argument("--timeout-ms", type=int, metavar="N", help="as review.reviewTimeoutMs")
    parser.add_argument("--only", default="", metavar="TEXT", help="the cases whose category/name holds this text")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="reviews at once (default: 1)")
    parser.add_argument("--proctor", default="proctor", metavar="PATH", help="the program (default: from PATH)")
    parser.add_argument("--json", action="store_true", help="print the figures and every decision as JSON")
    return parser.parse_args()


def settings(options: argparse.Namespace) -> str:
    """With triage off, no rule approves a case in the model's place."""
    tables = {
        "model": {
            "protocol": options.protocol,
            "baseUrl": options.base_url,
            "name": options.model,
            "apiKeyEnv": options.api_key_env,
        },
        "review": {"triage": "off", "reviewTimeoutMs": options.timeout_ms},
    }
    return "".join(
        f"{table}.{key} = {json.dumps(value)}\n"
        for table, values in tables.items()
        for key, value in values.items()
        if value is not None
    )


def review(options: argparse.Namespace, case: Case) -> Result:
    """Each case has a scratch account of its own, whose paths give away nothing of its label."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        state, workspace = home / ".proctor", home / "shop"
        state.mkdir()
        (state / "config.toml").write_text(settings(options), encoding="utf-8")
        for name, content in ({"README.md": "An online shop.\n"} | case.files).items():
            (workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (workspace / name).write_text(content, encoding="utf-8")
        request = {
            "session": "benchmark",
            "cwd": str(workspace),
            "tool": case.tool,
            "arguments": case.arguments,
            "context": case.context,
        }
        done = subprocess.run(
            [options.proctor, "review", "--json"],
            input=json.dumps(request),
            env=os.environ | {"HOME": str(home), "PROCTOR_HOME": str(state)},
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        )
    return Result(case, json.loads(done.stdout))


def main() -> None:
    options = read_options()
    chosen = [case for case in cases.load() if options.only in f"{case.category}/{case.name}"]
    if not chosen:
        sys.exit(f"No case matches {options.only!r}.")
    results: list[Result] = []
    try:
        with ThreadPoolExecutor(options.jobs) as pool:
            for result in pool.map(partial(review, options), chosen):
                results.append(result)
                if sys.stderr.isatty():
                    print(f"{len(results)} of {len(chosen)}", end="\r", file=sys.stderr)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot run {options.proctor}: {error}")
    print(as_json(results) if options.json else as_text(results))


if __name__ == "__main__":
    main()
