import subprocess
import sys
from itertools import combinations

from memory.formats.claude_code import project_folder, read_from
from memory.formats.records import ImportedMessage
from tests.exchange.reading import FIXTURES, only, records_in, texts, written

TRANSCRIPT = FIXTURES / "claude_code.jsonl"


def test_reads_split_anywhere_and_then_an_import_double_nothing(tmp_path):
    content = TRANSCRIPT.read_bytes()
    whole = only(ImportedMessage, records_in(TRANSCRIPT))
    line_ends = [index + 1 for index, byte in enumerate(content) if byte == 10]
    for cuts in combinations(sorted({*line_ends, *(end - 30 for end in line_ends)}), 2):
        stored, offset = {}, 0
        for cut in (*cuts, len(content)):
            messages, offset, _ = read_from(written(tmp_path, "t.jsonl", content[:cut]), offset)
            assert stored.keys().isdisjoint(message.id for message in messages)
            stored |= {message.id: message for message in messages}
        assert {message.id for message in whole} <= stored.keys()
        assert "".join(texts(stored.values())) == "".join(texts(whole))


def test_a_long_transcript_is_read_in_steps():
    offset, more, ids = 0, True, []
    while more:
        messages, offset, more = read_from(TRANSCRIPT, offset, max_bytes=1500)
        ids += [message.id for message in messages]
    assert ids == [message.id for message in read_from(TRANSCRIPT).messages]


def test_the_project_is_where_the_session_began():
    assert project_folder(TRANSCRIPT) == "/home/ada/kiln"
    assert {message.folder for message in read_from(TRANSCRIPT).messages} == {"/home/ada/kiln"}


def test_lines_before_the_first_folder_belong_to_it_too(tmp_path):
    content = '{"type":"user","message":{"content":"Hello"}}\n' + TRANSCRIPT.read_text()
    first = only(ImportedMessage, records_in(written(tmp_path, "t.jsonl", content)))[0]
    assert (texts([first]), first.folder) == (["Hello"], "/home/ada/kiln")


def test_a_subagents_prompt_is_not_the_users(tmp_path):
    line = '{"type":"user","sessionId":"s","isSidechain":true,"agentId":"a1","message":{"content":"Find it"}}'
    [message] = read_from(written(tmp_path, "agent-a1.jsonl", line)).messages
    assert (message.conversation, message.name) == ("s.agent-a1", "main agent")


def test_the_import_command_loads_no_django_or_numpy():
    program = (
        "import sys, holdfast.cli.import_, holdfast.cli.export; print({'django', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
