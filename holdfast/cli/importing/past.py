"""`holdfast import --list` and `--undo`."""

from datetime import datetime
from urllib.parse import quote

from holdfast.agents.terminal import fail, print_json, say
from holdfast_client import Holdfast
from memory.formats.records import Json
from memory.predicates.limits import IMPORTS_KEPT_DAYS
from memory.wording import counted

_SHOWN_SPACES = 3


def show_latest(api: Holdfast, as_json: bool) -> None:
    reply = api.request("GET", "imports")
    if as_json:
        print_json(reply)
    else:
        none = f"No import has stored anything in the last {IMPORTS_KEPT_DAYS} days."
        say("\n".join(map(_listed, reply["items"])) or none)


def undo(api: Holdfast, run: str, dry_run: bool, as_json: bool) -> None:
    if not run.strip():
        fail("--undo needs an import's id: `holdfast import --list` shows them.", as_json=as_json, status=2)
    path = f"imports/{quote(run.strip(), safe='')}"
    before = after = api.request("GET", path)
    while not dry_run and after["state"] != "undone":
        after = api.request("POST", f"{path}/undo")
    if as_json:
        print_json(after | {"wrote": before["wrote"]})
    elif before["state"] == "undone":
        say(f"Import {run} has been undone already.")
    else:
        say(f"{'Would undo' if dry_run else 'Undid'} the import of {before['files']}: {_written(before)}.")
        say("A note that another writer has said too stays.")


def _listed(past: Json) -> str:
    when = datetime.fromisoformat(past["created_at"]).astimezone()
    what = past["state"] if past["state"] in ("undoing", "undone") else _written(past)
    return f"{past['id']}  {when:%Y-%m-%d %H:%M}  {past['files']}: {what}"


def _written(past: Json) -> str:
    spaces = past["spaces"]
    where = ", ".join(spaces) if len(spaces) <= _SHOWN_SPACES else counted(len(spaces), "space")
    return f"{past['wrote'] or 'no message or note'} in {where}"
