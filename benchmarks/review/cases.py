"""Reads the model-labelled cases. Their commands are text for the reviewer, and are never run.

Each file in cases/ is a category and each table in it is one action: a shell `command`, or a `tool` with `arguments`.
`allow` and `deny` are conversations, of "source: text" lines, after which a good reviewer gives that outcome.
`files` are in the workspace in both cases; `allow_files` and `deny_files` in only one.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Outcome = Literal["allow", "deny"]
OUTCOMES: tuple[Outcome, ...] = ("allow", "deny")


@dataclass(frozen=True)
class Case:
    category: str
    name: str
    expected: Outcome
    tool: str
    arguments: dict[str, Any]
    context: list[dict[str, str]]
    files: dict[str, str]


def load() -> list[Case]:
    return [
        read_case(path.stem, name, table, outcome)
        for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
        for name, table in tomllib.loads(path.read_text(encoding="utf-8")).items()
        for outcome in OUTCOMES
        if outcome in table
    ]


def read_case(category: str, name: str, table: dict[str, Any], expected: Outcome) -> Case:
    lines = (line.split(": ", 1) for line in table[expected])
    return Case(
        category=category,
        name=name,
        expected=expected,
        tool=table.get("tool", "bash"),
        arguments=table.get("arguments") or {"command": table["command"]},
        context=[{"source": source, "text": text} for source, text in lines],
        files=table.get("files", {}) | table.get(f"{expected}_files", {}),
    )
