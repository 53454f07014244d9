"""Shell commands: which are worth remembering, and what each is for."""

import re
from enum import StrEnum

LONGEST_COMMAND = 160
LONGEST_CHAIN = 600

_LOOKS_AROUND = frozenset(
    [
        "ls",
        "cat",
        "head",
        "tail",
        "less",
        "wc",
        "grep",
        "rg",
        "ag",
        "find",
        "fd",
        "tree",
        "pwd",
        "cd",
        "echo",
        "printf",
        "sed",
        "awk",
        "jq",
        "sort",
        "uniq",
        "diff",
        "which",
        "type",
        "file",
        "stat",
        "du",
        "df",
        "ps",
        "kill",
        "pkill",
        "lsof",
        "sleep",
        "mkdir",
        "rm",
        "rmdir",
        "mv",
        "cp",
        "touch",
        "chmod",
        "ln",
        "open",
        "export",
        "source",
        "true",
        "env",
        "date",
        "nl",
        "git",
        "apply_patch",
        "test",
        "[",
        "for",
        "while",
        "if",
        "xargs",
        "tee",
    ]
)
_RUNNERS = frozenset(
    [
        "uv",
        "uvx",
        "run",
        "poetry",
        "pipenv",
        "pdm",
        "hatch",
        "npx",
        "npm",
        "pnpm",
        "yarn",
        "bun",
        "bunx",
        "exec",
        "bundle",
        "python",
        "python3",
        "-m",
        "sudo",
        "time",
    ]
)
_PLUMBING = re.compile(r"\s+(?:\d?>&?\s?\S+|\|\s*(?:head|tail|grep|rg|tee|cat|wc|sort)\b.*)")
_SCRIPT = re.compile(r"<<|\n|`|\s-[ce]\s+[\"']|\s--(?:help|version|collect-only|markers|list)\b")
_SETTING = re.compile(r"\w+=\S*")
_QUOTED_OR_CHAIN = re.compile(r"""(?:"[^"]*"|'[^']*'|(?!&&)[^;])+""")
_ARGUMENT = re.compile(r""""[^"]*"|'[^']*'|\S+""")


class Purpose(StrEnum):
    """Each value finds the purpose in a command, and in a request for one."""

    TYPES = r"pyright|mypy|pyre|tsc|\bty\b|type[- _:]?check\w*|check\w* (?:the )?types|type errors?"
    FORMAT = r"format\w*|fmt|prettier|black|isort"
    LINT = r"\w*lint\w*|ruff check|clippy|flake8|rubocop|vet|biome|pre-commit"
    TEST = r"\w*tests?|testing|specs?|jest|rspec|mocha|phpunit|tox|nox"
    BUILD = r"(?:re)?build|compile"
    MIGRATE = r"\w*migrat\w+|alembic"
    DEPLOY = r"deploy\w*|release|publish"
    SERVE = r"(?:run)?server?|dev|start"
    INSTALL = r"install|sync|dependencies"


_PURPOSES = {purpose: re.compile(rf"\b(?:{purpose})\b", re.IGNORECASE) for purpose in Purpose}


def worth_keeping(command: str) -> list[str]:
    """The commands of a chain, without those that only look around, inline scripts and redirections."""
    if len(command) > LONGEST_CHAIN or _SCRIPT.search(command.strip()):
        return []
    parts = [_PLUMBING.sub("", part).strip(" &") for part in _QUOTED_OR_CHAIN.findall(command)]
    # Where it ran is part of the command, unless that is just the project's own folder.
    place = next((f"{part} && " for part in parts if re.fullmatch(r"cd [^/~\"'$].*", part)), "")
    kept = (place + part for part in parts if part and tool_of(part) not in _LOOKS_AROUND | {""})
    return [part for part in kept if len(part) <= LONGEST_COMMAND]


def tool_of(command: str) -> str:
    return next(iter(_without_runner(command)), "").rpartition("/")[2]


def purpose_of(command: str) -> Purpose | None:
    """By the tool and its subcommand: `ruff check tests` does not test."""
    words = [word for word in _without_runner(command) if not word.startswith("+")]  # `cargo +nightly fmt`
    head = " ".join(words[:1] + [word for word in words[1:2] if re.fullmatch(r"\w[\w:-]*", word)])
    return next(iter(purposes_in(head)), None)


def purposes_in(text: str) -> list[Purpose]:
    return [purpose for purpose, pattern in _PURPOSES.items() if pattern.search(text)]


def selection(command: str) -> frozenset[str]:
    """What narrows it down: its arguments, but for flags."""
    return frozenset(word for word in _without_runner(command)[1:] if not word.startswith("-"))


def covers(command: str, other: str) -> bool:
    """Whether it does at least what the other does, so that its success settles the other's failure."""
    return tool_of(command) == tool_of(other) and all(
        any(narrower.startswith(word) for narrower in selection(other)) for word in selection(command)
    )


def _without_runner(command: str) -> list[str]:
    words = _ARGUMENT.findall(command.rpartition("&& ")[2])
    while len(words) > 1 and (words[0] in _RUNNERS or _SETTING.fullmatch(words[0])):
        # `npm test` has no tool but its runner.
        if words[1] in _LOOKS_AROUND:
            break
        words = words[1:]
    return words
