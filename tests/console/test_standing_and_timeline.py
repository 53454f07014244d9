from memory.models import Memory
from tests.support.work import agent, capture, edit, user

STAIRS = "I can't do stairs since my knee operation."


def test_a_standing_memory_is_corrected_on_its_page(api, operator):
    api.capture(STAIRS, "Who wrote Middlemarch?")
    api.flush()
    (listed,) = operator.get("/standing/?space=s").context["page"].rows
    assert listed.text == STAIRS
    operator.post(f"/standing/{listed.id}/", {"action": "dismiss"})
    assert Memory.objects.get(id=listed.id).standing == "dismissed"
    assert "No standing memory yet" in operator.get("/standing/?space=s").text


def test_the_page_says_when_the_pins_do_not_all_fit(api, operator):
    for number in range(3):
        assert "chosen by relevance" not in operator.get("/standing/").text
        api.remember(f"Rule {number}: " + "keep the oven door shut, " * 11, pinned=True)
    assert "chosen by relevance" in operator.get("/standing/").text


def test_the_timeline_lists_episodes_by_day_and_keeps_their_text_text(api, operator):
    capture(
        api,
        "one",
        "2026-03-02T10:00:00Z",
        user("Escape <b>tags</b> here."),
        edit("a/tags.py"),
        agent("They are."),
    )
    capture(api, "two", "2026-03-04T10:00:00Z", user("Rename the module."), agent("It is called shop now."))
    api.flush()
    page = operator.get("/conversations/timeline/?space=s").text
    assert (
        page.index("Wednesday, 4 March 2026") < page.index("Monday, 2 March 2026") < page.index("a/tags.py")
    )
    assert "Escape &lt;b&gt;tags" in page
    assert "Rename" not in operator.get("/conversations/timeline/?space=s&q=tags.py").text
