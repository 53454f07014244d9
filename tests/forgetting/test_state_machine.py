"""Marked words go in through every writer, spread through every feature, and are erased while work is under way.

After each erasure the word must be in no table, file, export or reply, and every other marked text must be whole.
`TEST_FORGETTING_SEEDS=50` runs more seeds.
"""

import json
import os
import random
from dataclasses import dataclass, field
from unittest import mock

import pytest
from django.conf import settings

from memory import purge
from memory.access import OPERATOR
from memory.conversations.chat import continue_conversation
from memory.exchange import mirror, uploads
from memory.forgetting import requests
from memory.index import snapshots
from memory.intake import inbox, promotion
from memory.llm import gateway
from memory.map import jobs as map_jobs
from memory.models import Conversation, ForgetRequest, Memory, Message, Mirror, Space, State
from tests.support import extraction_steps as steps
from tests.support.anthropic_standin import asks_for, plausible, says
from tests.support.traces import places_with

SEEDS = range(int(os.environ.get("TEST_FORGETTING_SEEDS", "1")))
SPACES = ("user/a", "user/a/work", "team")
WORDS = ("amber", "brass", "cedar", "ember", "flint", "hazel", "ivory", "kelp", "larch", "maple", "onyx")


@dataclass
class Secret:
    word: str
    text: str
    space: str
    conversation: str
    # Only its conversation says it, so erasing that is enough.
    only_said: bool = False
    # What is under way, and ends after the next erasure.
    late: list = field(default_factory=list)


def assistant(text):
    return {"role": "assistant", "content": text}


class Machine:
    def __init__(self, api, operator, seed):
        self.api, self.operator, self.dice = api, operator, random.Random(seed)
        self.alive, self.erased, self.count = [], [], 0
        self._decks = {}

    def draw(self, kind):
        """Each action of a kind has its turn before any has a second."""
        if not self._decks.get(kind):
            names = [name for name in dir(self) if name.startswith(f"{kind}_")]
            self._decks[kind] = self.dice.sample(names, len(names))
        name = self._decks[kind].pop()
        print(name)
        return getattr(self, name)

    def round(self):
        for _ in range(2):
            self.new_secret()
        doomed = self.alive.pop(self.dice.randrange(len(self.alive)))
        for secret in (doomed, doomed, doomed, self.dice.choice(self.alive)):
            self.draw("spread")(secret)
        self.settle()
        assert places_with(doomed.word, settings.HOLDFAST.home)
        erase, during = self.draw("erase"), self.draw("during")
        self.draw("begin")(doomed)
        during(doomed, lambda: erase(doomed))
        for finish in doomed.late:
            finish()
        self.erased.append(doomed)
        self.settle()
        self.check()

    def new_secret(self):
        self.count += 1
        word = "zq" + "".join(self.dice.choices("bcdfghklmnprtvw", k=8))
        text = "The {} {} {word} lies under {} {} stone {count}.".format(
            *self.dice.sample(WORDS, 4), word=word, count=self.count
        )
        secret = Secret(word, text, self.dice.choice(SPACES), f"talk {self.count}")
        print(secret)
        self.api.remember("Bins go out on Tuesday.", space=secret.space)
        self.draw("plant")(secret)
        self.settle()
        self.alive.append(secret)

    def settle(self):
        steps.drain(uploads.import_uploads)
        steps.flush()
        for space in Space.objects.all():
            self.api.flush(space.name)
        steps.drain(purge.purge_round)

    def check(self):
        replies = [
            self.api.call("GET", f"export?space={top}&subtree=true").getvalue() for top in ("user", "team")
        ]
        for space in Space.objects.all():
            found = self.api.recall("what lies under the stone?", space=space.name, profile="topic")
            replies += [
                json.dumps(found).encode(),
                self.operator.get(f"/forget/?space={space.name}&about=stone").content,
            ]
        for secret in self.erased:
            assert places_with(secret.word, settings.HOLDFAST.home) == [], secret
            assert secret.word.encode() not in b"".join(replies).lower(), secret
        self.erased = self.erased[-1:]
        for secret in self.alive:
            assert self.holders(secret).filter(state=State.CURRENT, text__contains=secret.text), secret

    def holders(self, secret):
        return Memory.objects.filter(space__name=secret.space, text__contains=secret.word).order_by("id")

    def say(self, secret, *messages, conversation=None):
        self.api.capture(*messages, space=secret.space, conversation=conversation or secret.conversation)

    def bring(self, secret, item):
        return self.api.call(
            "POST", "import", {"space": secret.space, "items": [item], "run": f"r{self.count}"}
        )

    def block(self, secret):
        block = self.api.recall(secret.word, space=secret.space, profile="answer")["block"]
        assert secret.word in block
        # Only its own lines, so that a finding names the one text that was kept.
        return "\n".join(line for line in block.split("\n") if "zq" not in line or secret.word in line)

    def mirror_of(self, space):
        folder = settings.HOLDFAST.home / "mirrors" / space.replace("/", "-")
        return Mirror.objects.filter(space_name=space).first() or mirror.register(
            folder, space, scheduled=True, git=False
        )

    def plant_note(self, secret):
        self.api.remember(secret.text, space=secret.space, slot=f"slot{self.count}", pinned=True)

    def plant_edit(self, secret):
        first = self.api.remember(f"Stone {self.count} is grey.", space=secret.space)["id"]
        self.api.patch(f"memories/{first}", text=secret.text)

    def plant_message(self, secret):
        self.say(secret, secret.text, assistant("I have noted that."))
        secret.only_said = True

    def plant_imported_message(self, secret):
        said = {"conversation": secret.conversation, "id": "1", "role": "user", "content": secret.text}
        self.bring(secret, {"type": "message", **said})
        secret.only_said = True

    def plant_imported_note(self, secret):
        about = {"entities": [{"name": secret.word, "kind": "thing"}]}
        self.bring(secret, {"type": "note", "origin": f"o{self.count}", "text": secret.text, "about": about})

    def plant_export_row(self, secret):
        times = dict.fromkeys(("at", "first_at", "recorded_at"), "2024-01-01T00:00:00+00:00")
        row = {"type": "memory", "kind": "note", "state": "current", "text": secret.text, "digest": "0" * 32}
        self.bring(secret, {"type": "row", "row": row | times | {"questions": [f"Where is {secret.word}?"]}})

    def plant_upload(self, secret):
        uploads.receive(OPERATOR, "notes.txt", 1, [secret.text.encode()], secret.space, None)

    def plant_drop_box(self, secret):
        with open(f"{self.mirror_of(secret.space).folder}/_inbox.md", "a") as box:
            box.write(f"- {secret.text}\n")

    def spread_queries(self, secret):
        self.api.recall(f"what about {secret.word}?", space=secret.space, trial=True)
        self.api.recall(secret.text, space="elsewhere", also=[secret.space])

    def spread_block(self, secret):
        self.say(secret, f"{self.block(secret)}\nIs it going to rain?", conversation="another")

    def spread_tool_result(self, secret):
        result = {
            "type": "tool_result",
            "tool_use_id": f"t{self.count}",
            "content": json.dumps([self.block(secret)]),
        }
        self.say(secret, {"role": "user", "content": [result]}, conversation="another")

    def spread_echo(self, secret):
        self.say(secret, assistant(f"Here is what you told me. {secret.text} Shall I go on with the list?"))

    def spread_refusal(self, secret):
        self.say(secret, {"role": "system", "content": f"You know this: {secret.text}"})

    def spread_other_metadata(self, secret):
        self.api.remember(secret.text, space=secret.space, metadata={"copy": True})
        secret.only_said = False

    def spread_question(self, secret):
        other = Memory.objects.filter(space__name=secret.space, text__startswith="Bins").first()
        self.api.post(
            "watch/questions", space=secret.space, questions=[{"ask": secret.text, "memory": other.id}]
        )

    def spread_title(self, secret):
        self.say(secret, "Is it going to snow?")
        self.bring(
            secret, {"type": "title", "conversation": secret.conversation, "title": f"On {secret.word}"}
        )

    def spread_summary(self, secret):
        assert secret.word in self.api.get(f"memories/{self.holders(secret).first().id}/summary")["summary"]

    def spread_files(self, secret):
        snapshots.fold(Space.objects.get(name=secret.space))
        mirror.write(self.mirror_of(secret.space))

    def spread_map(self, secret):
        map_jobs.ask_for(Space.objects.get(name=secret.space))
        map_jobs.lay_out()

    def begin_turn(self, secret):
        """A turn got its block before the erasure, and is captured after it."""
        block = self.block(secret)
        secret.late.append(lambda: self.say(secret, f"{block}\nGo on, please.", conversation="another"))

    def begin_resend(self, secret):
        self.say(secret, secret.text, assistant("Yes."), "Is it going to hail?", assistant("No, it is not."))
        secret.late.append(lambda: self.say(secret, secret.text, assistant("Yes."), "And tomorrow?"))

    def begin_import(self, secret):
        said = {"type": "message", "conversation": secret.conversation, "role": "user"}
        self.bring(secret, said | {"id": "2", "content": "Is it going to thaw?"})
        secret.late.append(lambda: self.bring(secret, said | {"id": "3", "content": secret.text}))

    def begin_upload(self, secret):
        uploads.receive(OPERATOR, "again.txt", 1, [secret.text.encode()], secret.space, None)
        secret.only_said = False

    def during_nothing(self, secret, erase):
        erase()

    def during_a_flush(self, secret, erase):
        self.say(secret, f"Once more: {secret.text}")
        space = Space.objects.get(name=secret.space)
        with self.interrupting(promotion, "prepare", erase):
            promotion.promote(space, inbox.claim(space))

    def during_extraction(self, secret, erase):
        self.say(secret, f"{secret.text} I am sure of that.")
        with self.interrupting(gateway, "ask", erase):
            steps.flush()

    def during_a_chat(self, secret, erase):
        self.say(secret, "Is it going to freeze?")
        conversation = Conversation.objects.get(space__name=secret.space, name=secret.conversation)
        self.next_reply = f"It is the {secret.word}, as I recall."
        with self.interrupting(gateway, "ask", erase):
            continue_conversation(conversation, "Which stone was it?")

    def interrupting(self, module, name, erase):
        real = getattr(module, name)

        def then_erase(*arguments, **options):
            setattr(module, name, real)
            result = real(*arguments, **options)
            erase()
            return result

        return mock.patch.object(module, name, then_erase)

    def answer(self, request):
        return says(self.next_reply) if asks_for(request) == "chat" else plausible(request)

    def erase_memory(self, secret):
        self.api.delete(f"memories/{self.holders(secret).first().id}?erase=true")

    def erase_subject(self, secret):
        listed = self.api.post("forget", space=secret.space, about=secret.word)["items"]
        ids = [item["id"] for item in listed if item["reason"] == "words"]
        self.api.post("forget", space=secret.space, ids=ids, erase=True)

    def erase_on_request(self, secret):
        self.say(secret, f"Please forget what I told you about {secret.word}.", conversation="asking")
        space = Space.objects.get(name=secret.space)
        promotion.promote(
            space, inbox.claim(space, only=inbox.owed().get(message=Message.objects.latest("id")).id)
        )
        requests.follow_requests()
        request = ForgetRequest.objects.get()
        requests.erase(
            request, [each.id for each in requests.memories_of(request) if secret.word in each.text], "t"
        )

    def erase_conversation(self, secret):
        if not secret.only_said:
            return self.erase_memory(secret)
        return self.api.delete(f"conversations/{secret.conversation}?space={secret.space}")

    def erase_space(self, secret):
        self.api.delete(f"spaces/{secret.space}")
        self.lose(secret, {secret.space})

    def erase_subtree(self, secret):
        top = secret.space.partition("/")[0]
        self.lose(secret, set(self.api.delete(f"spaces/{top}?subtree=true")["spaces"]))

    def lose(self, secret, spaces):
        # A live caller who writes to an erased space makes a new one. An import does not.
        secret.late = [finish for finish in secret.late if "begin_import" in finish.__qualname__]
        self.erased += [each for each in self.alive if each.space in spaces]
        self.alive = [each for each in self.alive if each.space not in spaces]


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_erased_is_nowhere_and_all_else_is_whole(api, keyword_only, operator, model, seed):
    machine = Machine(api, operator, seed)
    model.default = machine.answer
    for _ in range(6):
        machine.round()
