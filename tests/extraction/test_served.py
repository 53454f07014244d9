import signal
import threading

from tests.support.anthropic_standin import AnthropicStandIn, plausible
from tests.support.processes import Server, eventually


def test_a_server_killed_during_a_model_call_extracts_the_conversation_once_after_its_restart(
    embedding_model, tmp_path
):
    killed = threading.Event()
    with AnthropicStandIn() as standin, Server(tmp_path, **standin.environment()) as server:
        standin.script(lambda request: killed.wait(120) and plausible(request))
        messages = [{"role": "user", "content": "The van is blue."}]
        server.post("capture", space="home", lane="chat", conversation="talk", messages=messages)
        assert server.post("flush", space="home", wait=False)["pending"] >= 1
        eventually(lambda: standin.requests)
        # A slow model holds up neither flush nor recall.
        eventually(lambda: server.texts("home") == ["The van is blue."])
        server.stop(signal.SIGKILL)
        server.start()
        left = server.post("flush", space="home", wait=True, timeout=110)
        killed.set()

        assert (left["pending"], left["deferred"], len(standin.requests)) == (0, 0, 2)
        assert sorted(server.texts("home")) == ["The user said: The van is blue.", "The van is blue."]
        assert server.get("extraction")["ledger"]["done"] == 1
