"""The `holdfast` command. Each subcommand is a module, imported only when it runs."""

import sys
from importlib import import_module

from memory import __version__

OVER_HTTP = {
    "remember": "Store a note.",
    "recall": "Print the block that a query gets.",
    "forget": "Retire or erase a memory, a conversation or a space.",
    "flush": "Promote what waits in a space's inbox.",
    "status": "Say whether the server is up, and what it holds.",
    "import": "Bring in transcripts, exports and notes.",
    "export": "Write a space as JSONL.",
    "connect": "Give an agent memory.",
    "mcp": "Serve memory to an MCP client over stdio.",
    "hook": "Handle one event of a coding agent from standard input.",
}
ON_THE_SERVER = {
    "up": "Start the server, its jobs and the console.",
    "serve": "Start the web server of a deployment, without jobs.",
    "service": "Keep the server running with systemd or launchd.",
    "login-link": "Print a one-time sign-in link.",
    "token": "Make, list and revoke API tokens.",
    "space": "Show and change the settings of spaces.",
    "sample": "Load or remove the sample data.",
    "models": "Fetch and list the embedding and reranking models.",
    "extract": "Steer and score extraction by a language model.",
    "watch": "Check recall against a space's questions.",
    "brief": "Print the morning brief.",
    "doctor": "Check the installation, and repair what is derived.",
    "mirror": "Write a space as a Markdown folder.",
    "backup": "Copy the live store to a file.",
    "restore": "Put a backup in place.",
}
COMMANDS = OVER_HTTP | ON_THE_SERVER


def module_of(command: str) -> str:
    return "holdfast.cli." + ("import_" if command == "import" else command.replace("-", "_"))


def usage() -> str:
    lines = ["Usage: holdfast COMMAND [OPTIONS]", "", "A self-hosted memory for AI agents."]
    for title, commands in (("From anywhere, over HTTP:", OVER_HTTP), ("On the server:", ON_THE_SERVER)):
        lines += ["", title, *(f"  {name:<12}{summary}" for name, summary in commands.items())]
    return "\n".join([*lines, "", "`holdfast COMMAND --help` says more."])


def main() -> None:
    command, *arguments = sys.argv[1:] or ["--help"]
    if command in ("-h", "--help", "help"):
        print(usage())
    elif command == "--version":
        print(f"holdfast {__version__}")
    elif command == "hook":
        # A hook runs before every prompt: it has no time for typer, and must never exit with 2.
        import_module(module_of(command)).main()
    elif command in COMMANDS:
        import_module(module_of(command)).app(args=arguments, prog_name=f"holdfast {command}")
    else:
        print(f"There is no command {command!r}.\n\n{usage()}", file=sys.stderr)
        sys.exit(2)
