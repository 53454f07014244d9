from holdfast.agents import mcp_server
from holdfast_client import Holdfast


def test_the_instructions_fit_in_what_a_client_reads_and_close_their_block(machine, holdfast, monkeypatch):
    monkeypatch.setenv("HOLDFAST_HOME", str(machine.holdfast_home))
    for number in range(12):
        rule = f"Rule {number}: kiln {number} " + "is checked, swept and logged before it is fired, " * 5
        holdfast.remember(machine.space, rule, pinned=True)
    instructions = mcp_server.build(Holdfast(lane="mcp"), machine.space, opening=True).instructions
    assert 1_000 < len(instructions) <= 2_048
    assert instructions.endswith("</holdfast-memory>")
