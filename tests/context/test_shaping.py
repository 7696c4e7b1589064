"""Repeats and long results in a request."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from governor_core import ContextBudget, Governor, ImageTool, Read, Replay
from governor_core.adapter import Binding
from governor_core.policy.tool import PAGER
from governor_core.transcript import Attachment, Message, ToolOffer
from tests.support.doubles import Counter
from tests.support.models import Model, ask, calls, request, result, use
from tests.support.pictures import block, plain

LONG, OTHER = "a" * 512, "b" * 512
VIEW = {"view": ImageTool("path", region="region")}


def sent(gov, *messages, session=None, **fields):
    seen = []
    (session or gov.session()).step(
        request(*messages, **fields), lambda request: seen.append(request) or "ok"
    )
    return seen[0]


def results(*contents):
    return [
        each
        for at, content in enumerate(contents)
        for each in (calls(use(id=str(at), n=at)), result(content, str(at)))
    ]


def shown(gov, *messages, **fields):
    return [message.parts for message in sent(gov, *messages, **fields).messages if message.role == "tool"]


@pytest.fixture
def gov(make):
    return make(context=ContextBudget(text_limit=2000, image_tools=VIEW))


def test_a_long_repeat_becomes_a_pointer_and_keeps_its_notice(gov):
    texts = [LONG, OTHER, LONG + "\n\n[toolgovernor] Loop warning.", LONG[1:], LONG[1:]]
    first, other, repeat, *short = shown(gov, "q", *results(*texts))
    assert (first, other, short) == ((LONG,), (OTHER,), [(LONG[1:],)] * 2)
    assert 'tool result 1, that of get_order({"n": 0})' in repeat[0] and repeat[0].endswith("Loop warning.")
    assert gov.stats().characters_saved == len(texts[2]) - len(repeat[0])


def test_errors_are_never_replaced(gov):
    flagged = [Message("tool", LONG, failed=True)] * 2
    assert (
        shown(gov, "q", *results(*["Error: " + LONG] * 2), *flagged)
        == [("Error: " + LONG,)] * 2 + [(LONG,)] * 2
    )


@given(
    st.lists(
        st.sampled_from([LONG, OTHER, "short", "c" * 3000, [Attachment("image", plain(1, 1))]]), max_size=8
    ),
    st.data(),
)
def test_earlier_messages_never_change_and_no_pointer_outlives_its_content(contents, data):
    gov, messages = Governor(context=ContextBudget(text_limit=2000)), results(*contents)
    whole, at = shown(gov, "q", *messages), data.draw(st.integers(0, len(contents)))
    assert shown(gov, "q", *messages[: 2 * at]) == whole[:at]
    trimmed = shown(gov, "q", *messages[2 * at :])
    for content, parts in zip(contents[at:], trimmed, strict=True):
        if isinstance(parts[0], str) and (pointer := re.search(r"tool result (\d+)", parts[0])):
            assert contents[at + int(pointer[1]) - 1] == content and "tool result" not in str(
                trimmed[int(pointer[1]) - 1]
            )


@pytest.mark.parametrize(
    "fields",
    [{"model": {"truncation": "auto"}}, {"model": {"conversation": "c"}}, {"unseen": "edited later"}],
)
def test_no_pointer_where_another_may_trim_the_request(gov, fields):
    assert shown(gov, "q", *results(LONG, LONG), **fields) == [(LONG,)] * 2


@pytest.mark.parametrize(
    "attached", [plain(3136, 200), "https://127.0.0.1:1/a.png"], ids=["by content", "by source"]
)
@pytest.mark.parametrize("region", [None, [0, 0, 50, 50]])
def test_an_image_that_the_user_attached_is_already_in_context_unless_a_region_is_asked_for(
    gov, attached, region
):
    args = {"path": "https://127.0.0.1:1/a.png#top", "region": region}
    loaded = gov.session().call("view", args, Counter(block(plain(3136, 200)))).parts
    asked = Message("user", ["q", Attachment("image", attached)])
    (parts,) = shown(gov, asked, calls(use("view", **args)), result(loaded))
    assert list(parts) == loaded if region else len(parts) == 1 and "already in context" in parts[0]


def test_pointers_do_not_keep_a_step_from_being_replayed(make):
    gov = make({"get_order": Read()}, context=ContextBudget(), replay=Replay())
    for ids in ("ab", "cd"):
        answer = ask(
            gov, Model(), "q", *(each for id in ids for each in (calls(use(id=id)), result(LONG, id)))
        )
    assert answer.replayed


@pytest.mark.parametrize("other", [{"id": "another", "user": "ann"}, {"id": "chat", "user": "bob"}])
def test_a_long_result_is_cut_and_its_own_session_pages_through_it(gov, other):
    text, session, tools = (
        "".join(f"{number:09}\n" for number in range(600)),
        gov.session("chat", user="ann"),
        [ToolOffer(PAGER)],
    )
    assert not sent(gov, "q", tools=tools).tools
    asked = sent(gov, "q", *results(text), session=session, tools=tools)
    cut = asked.messages[-1].text
    assert (
        len(cut) <= 2000
        and cut.startswith(text[:1000])
        and cut.endswith(text[-500:])
        and list(asked.tools) == tools
    )
    name, start = re.search(r'result_id="(\w+)", start=(\d+)', cut).groups()
    (pager,), read = Binding(gov).builtin_tools, text[: int(start)]
    assert "not found" in gov.session(**other).call(PAGER, {"result_id": name}, pager).value
    while len(read) < len(text):
        page = session.call(PAGER, {"result_id": name, "start": len(read)}, pager).value
        read += page.partition("\n")[2]
        assert len(page) <= 2000
    assert read == text and "That is the end" in page
    assert session.call(PAGER, {"result_id": name, "start": -1}, pager).failed


def test_no_pointer_leads_into_what_was_cut_or_dropped(gov):
    assert shown(gov, "q", *results(["x" * 1500, LONG, "z" * 1500], LONG))[1] == (LONG,)
    image = Attachment("image", plain(1, 1))
    assert shown(gov, "q", *results([image], [image]), shows_tool_images=False) == [(image,)] * 2


def test_a_pointer_says_which_of_several_images(gov):
    images = [Attachment("image", plain(size, size)) for size in (1, 2, 3)]
    assert "image 3 of tool result 1" in shown(gov, "q", *results(images, images[2:]))[1][0]


@pytest.mark.parametrize(
    ("between", "args"), [([Message("assistant", "Seen."), "And now?"], {}), ([], {"page": 1})]
)
def test_an_address_stands_for_an_image_only_in_its_own_turn_and_with_no_other_argument(gov, between, args):
    address, image = "https://127.0.0.1:1/camera.png", Attachment("image", plain(1, 1))
    asked = Message("user", [Attachment("image", address)])
    assert shown(gov, asked, *between, calls(use("view", path=address, **args)), result([image])) == [
        (image,)
    ]
