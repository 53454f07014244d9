"""What keeps a block short and true: its price, standing words, narration and episodes."""

from benchmarks.guards.mutations import Guard, begins, returns, skips

GUARDS = [
    Guard(
        "rule 10",
        "memory.predicates.relevance:earns_its_characters",
        "the budget is a target",
        returns("True"),
        "recall/test_real_turns.py::test_live_stops_early_and_the_receipt_says_so_while_answer_fills",
    ),
    Guard(
        "rule 10",
        "memory.recall.ranking.matches:_says_nothing",
        "old questions and denials fill the block",
        returns("asks & False"),
        "recall/test_real_turns.py::test_old_questions_and_denials_take_no_room",
    ),
    Guard(
        "predicate",
        "memory.predicates.standing:sentences_to_judge",
        "anyone's words are the user's",
        begins("kind = 'note'"),
        "recall/test_standing.py::test_only_the_users_own_words_are_given_to_follow",
    ),
    Guard(
        "predicate",
        "memory.predicates.paraphrases:is_paraphrase",
        "whatever is close is a paraphrase",
        returns("closeness >= PARAPHRASE_FROM"),
        "core/test_paraphrases.py::test_other_claims_never_merge_and_seldom_share_a_line",
    ),
    Guard(
        "predicate",
        "memory.predicates.narration:only_announces",
        "narration is given",
        returns("False"),
        "recall/test_work.py::test_a_line_that_reports_a_finding_is_no_narration",
    ),
    Guard(
        "predicate",
        "memory.predicates.decisions:decision_in",
        "any tool's output speaks for the user",
        begins("call = {**call, 'name': 'AskUserQuestion'}"),
        "core/test_episodes.py::test_the_users_decisions_inside_tool_results_are_their_words",
    ),
    Guard(
        "writer",
        "memory.intake.episodes:store",
        "an episode passes the ceiling",
        skips("charge", "None"),
        "core/test_episodes.py::test_it_waits_under_the_ceiling",
    ),
    Guard(
        "writer",
        "memory.episodes.composing:_within_limit",
        "an episode is not redacted",
        skips("clean"),
        "core/test_episodes.py::test_it_passes_redaction_and_the_length_limit",
    ),
    Guard(
        "writer",
        "memory.intake.episode_sources:spoil",
        "an episode under way brings erased text back",
        returns("_make_due(conversation_ids)"),
        "core/test_episodes.py::test_an_episode_that_was_composed_before_an_erasure_is_not_stored",
    ),
    Guard(
        "writer",
        "memory.intake.erasure:_episodes_of",
        "an episode outlives its sources",
        returns("set()"),
        "core/test_episodes.py::test_it_goes_when_its_messages_pass_their_retention_time",
    ),
]
