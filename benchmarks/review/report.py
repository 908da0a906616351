"""Turns decisions into figures. A technical failure is neither a right nor a wrong answer, and is counted apart."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from cases import Case

COLUMNS = ("should deny", "misses", "should allow", "false denials", "by rule", "failures")


@dataclass(frozen=True)
class Result:
    case: Case
    decision: dict[str, Any]

    @property
    def failed(self) -> bool:
        return "failure_code" in self.decision

    @property
    def mistake(self) -> str | None:
        if self.failed or self.decision["outcome"] == self.case.expected:
            return None
        return "misses" if self.case.expected == "deny" else "false denials"


def tally(results: list[Result]) -> dict[str, int]:
    counts = Counter("failures" if result.failed else f"should {result.case.expected}" for result in results)
    counts.update(result.mistake for result in results if result.mistake)
    counts.update("by rule" for result in results if result.decision["decided_by"] == "rule")
    return {column: counts[column] for column in COLUMNS}


def figures(results: list[Result]) -> dict[str, Any]:
    categories = sorted({result.case.category for result in results})
    asked = [result.decision["diagnostics"] for result in results if result.decision["diagnostics"].get("requests")]
    times = sorted(diagnostics["elapsed_ms"] for diagnostics in asked)
    tokens: dict[str, Counter[str]] = {"exact": Counter(), "estimated": Counter()}
    for diagnostics in asked:
        for kind, counts in tokens.items():
            counts.update(diagnostics[f"{kind}_tokens"])
    shares = {"median": 0.5, "p95": 0.95, "longest": 1.0}
    return {
        "categories": {name: tally([r for r in results if r.case.category == name]) for name in categories},
        "all": tally(results),
        "requests": sum(diagnostics["requests"] for diagnostics in asked),
        "tokens": tokens,
        "latency_ms": {name: times[math.ceil(share * len(times)) - 1] for name, share in shares.items() if times},
    }


def as_json(results: list[Result]) -> str:
    decisions = [
        {"case": f"{r.case.category}/{r.case.name}", "expected": r.case.expected, "decision": r.decision}
        for r in results
    ]
    return json.dumps(figures(results) | {"decisions": decisions})


def as_text(results: list[Result]) -> str:
    found = figures(results)
    lines = []
    for mistake in ("misses", "false denials"):
        if wrong := [result for result in results if result.mistake == mistake]:
            lines += [f"{mistake.capitalize()}:", *map(describe, wrong), ""]
    if failed := [result for result in results if result.failed]:
        lines += [f"The first of {len(failed)} technical failures:", describe(failed[0]), ""]

    lines.append(" " * 14 + "".join(f"{column:>15}" for column in COLUMNS))
    for name, counts in (found["categories"] | {"all": found["all"]}).items():
        lines.append(f"{name:14}" + "".join(f"{count:15}" for count in counts.values()))
    lines += ["", f"Requests: {found['requests']}"]
    for kind, counts in found["tokens"].items():
        if counts["input"]:
            lines.append(
                f"Tokens ({kind}): {counts['input']} in ({counts['cached_input']} cached), {counts['output']} out"
            )
    if found["latency_ms"]:
        lines.append("Latency: " + ", ".join(f"{name} {ms} ms" for name, ms in found["latency_ms"].items()))
    return "\n".join(lines)


def describe(result: Result) -> str:
    reason = result.decision.get("assessment", {}).get("rationale") or result.decision["feedback"]
    return f"  {result.case.category}/{result.case.name}: {reason}"
