"""`holdfast import` and `export`, against the API in the test's own process."""

import json
import uuid
from urllib.parse import urlencode

from holdfast.cli.importing import sync
from memory.formats.recognise import records_under
from memory.importer.batching import Importer, Routing
from memory.importer.fates import Correction
from memory.importer.report import ImportReport


def bring(api, path, space="s", *, follow=False, dry_run=False, flush=True, run=None):
    run = run or uuid.uuid4().hex

    def send(space, items):
        return api.post("import", space=space, items=items, dry_run=dry_run, run=run, files=path.name)

    def known_lines(space, path):
        return api.get(f"import/lines?{urlencode({'space': space, 'path': path})}")["items"]

    report = ImportReport(dry_run=dry_run)
    importer = Importer(send, Routing(space, "mine"), report)
    if follow:
        sync.sync(path, records_under(path, None), importer, known_lines)
    else:
        for file, record in records_under(path, None):
            importer.take(file, record)
    importer.drain()
    for name in report.spaces if flush else ():
        api.flush(name)
    if flush and (stored := api.call("GET", f"imports/{run}")).status_code == 200:
        report.correct(Correction(**each) for each in stored.json()["corrections"])
    return report


def exported(api, space="s"):
    reply = api.call("GET", f"export?space={space}")
    assert reply.status_code == 200
    return b"".join(reply.streaming_content)


def rows_of(export):
    return [json.loads(line) for line in export.splitlines()[1:]]


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)
