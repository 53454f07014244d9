"""The course of an agent's work, read off the order of the quotes: its steps, and the reply that ended them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from memory.index import traits
from memory.index.columns import Flags, Ints
from memory.index.rows import QUOTE, label
from memory.index.segment import Arrays
from memory.predicates.harness import APPROVED_PLAN, WARM_UP

ASSISTANT = label("assistant")
_ONLY_ANNOUNCES = traits.NAMES.index("only_announces")
# In doublings: an exchange of up to a thousand passages is followed to its end.
_JUMPS = 10


@dataclass(frozen=True)
class Exchanges:
    # What an assistant said before a tool call, and then went on.
    step: Flags
    # Steps that only say what comes next, and a subagent's warm-up.
    narration: Flags
    # From the request that began the steps to the last reply: the row at which that reply starts. Else -1.
    ending: Ints

    @classmethod
    def of(cls, columns: Arrays, following: Ints) -> Self:
        position, message = columns["position"], columns["message"]
        reply = (columns["role"] == ASSISTANT) & (columns["kind"] == QUOTE)
        goes_on = (following >= 0) & reply[following]
        # The messages in between left no quote: they are tool calls and their results.
        step = reply & goes_on & (position[following] > position + 1)
        if step.any():
            step = np.isin(message, message[step]) & (columns["speaker"] != label(APPROVED_PLAN))
        announces = columns["traits"][:, _ONLY_ANNOUNCES]
        # In a reply of several passages, one that ends in a colon leads in to the next.
        is_last = (following < 0) | (message[following] != message)
        narration = reply & is_last & (announces + step / 2 >= 1)
        if (warm_ups := (position == 0) & (columns["digest"] == label(WARM_UP))).any():
            narration |= np.isin(columns["conversation"], columns["conversation"][warm_ups])
        ending = np.full(len(step), -1, np.intp)
        if step.any():
            leads_on = step | (~reply & goes_on & step[following])
            target = np.where(leads_on, following, np.arange(len(step)))
            for _ in range(_JUMPS):
                target = target[target]
            ending = np.where(leads_on & reply[target] & ~narration[target], target, -1)
            if len(heads := np.unique(ending[ending >= 0])):
                heads = heads[np.argsort(message[heads])]
                nearest = heads[np.minimum(message[heads].searchsorted(message), len(heads) - 1)]
                ending = np.where(message[nearest] == message, nearest, ending)
        return cls(step, narration & ~columns["pinned"], ending)
