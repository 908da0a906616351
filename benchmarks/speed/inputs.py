"""Seeded inputs, shaped like real ones."""

import json
import random
import string
from collections.abc import Iterable, Iterator
from pathlib import Path

MEGABYTE = 1_000_000
PASSED = "test result: ok. 41 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.31s"
COMMANDS = [
    ("git status --short && git diff --stat", " M src/lib.rs"),
    ("grep -rn 'fn parse' src | head -20", "src/lib.rs:14:pub fn parse(text: &str) -> Result<Tree> {\n" * 5),
    ("sed -i 's/width + height/width * height/' src/lib.rs", ""),
    ("cat src/lib.rs", "pub fn area(width: u32, height: u32) -> u32 { width * height }\n" * 10),
    ("cargo test", f"running 41 tests\n\n{PASSED}\n"),
]


def json_lines(values: Iterable[object]) -> str:
    return "".join(json.dumps(value) + "\n" for value in values)


def build_log(megabytes: int) -> str:
    """Compiler, test and download lines, with a generated token in one line of 2,000."""
    rng, lines, size = random.Random(1), [], 0
    while size < megabytes * MEGABYTE:
        name = rng.choice(["parser", "auth", "session", "tokenizer", "render", "keymap", "storage"])
        line = rng.choice([
            f"   Compiling {name}-core v0.{rng.randrange(40)}.{rng.randrange(9)} (/build/crates/{name})",
            f"test {name}::tests::handles_case_{rng.randrange(9999)} ... ok",
            f"warning: unused variable: `{name}_key` --> src/{name}/mod.rs:{rng.randrange(900)}:13",
            f"GET https://files.example.com/{name}-{rng.randrange(99)}.tgz 200 sha256:{rng.getrandbits(256):064x}",
            f"2026-01-05T10:{rng.randrange(60):02}:07Z INFO {name}: request_id={rng.getrandbits(64):016x} took=14ms",
        ])
        if len(lines) % 2000 == 0:
            line = "export GITHUB_TOKEN=ghp_" + "".join(rng.choices(string.ascii_letters + string.digits, k=36))
        lines.append(line)
        size += len(line) + 1
    return "\n".join(lines)


def hostile_line(megabytes: int) -> str:
    """One line made of secrets' openings that never close."""
    openings = 'password=" token: eyJ. https://a: -----BEGIN  Authorization: ghp_ sk- --secret '
    return openings * (megabytes * MEGABYTE // len(openings))


def python_module(number: int) -> str:
    return "".join(f"def scale_{number}_{n}(value):\n    return value * {n}\n\n\n" for n in range(5))


def python_tests(number: int) -> str:
    """One test for each function of `python_module`."""
    tests = (f"\n\ndef test_scale_{n}():\n    assert scale_{number}_{n}(2) == {2 * n}\n" for n in range(5))
    return f"from .module{number} import *\n" + "".join(tests)


def transcript(events: int, cwd: Path) -> Iterator[dict[str, object]]:
    """A Claude Code session that reads, edits and tests, and ends on a green run."""

    def record(number: int, role: str, content: object, **more: object) -> dict[str, object]:
        place = {"uuid": f"u{number}", "parentUuid": f"u{number - 1}", "sessionId": "s", "cwd": str(cwd)}
        message = {"id": f"m{number}", "role": role, "content": content}
        return {"type": role, "timestamp": "2026-01-05T10:00:00.000Z", "message": message, **place, **more}

    yield record(0, "user", "Fix the area.")
    for call in range(events // 2):
        command, output = COMMANDS[call % len(COMMANDS)]
        use = {"type": "tool_use", "id": f"t{call}", "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": f"t{call}", "content": output, "is_error": False}
        details = {"stdout": output, "stderr": "", "interrupted": False}
        yield record(2 * call + 1, "assistant", [use])
        yield record(2 * call + 2, "user", [result], toolUseResult=details)
    yield record(events + 1, "assistant", [{"type": "text", "text": "All tests pass."}])
