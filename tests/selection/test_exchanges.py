"""Which tools a conversation is offered, as the model sees it through a real client."""

import unicodedata

import pytest
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.memory import ChatMemoryBuffer

from governor_adapters.llamaindex import GovernedToolRetriever
from governor_adapters.openai import catalogue_of, run_tools
from governor_core import Catalogue, Governor, Selection
from tests.support.drivers import openai_client, openai_like
from tests.support.scripted_server import call


def get_order(order_id: str) -> str:
    """Gets an order's status."""
    return "open"


def issue_refund(order_id: str) -> str:
    """Pays money back."""
    return "refunded"


def send_voucher(order_id: str) -> str:
    """Mails a coupon."""
    return "sent"


TOOLS, SEARCH = [get_order, issue_refund, send_voucher], "search_more_tools"


@pytest.fixture
def converse(server):
    def converse(*turns, select=1, governors=None):
        """Plays turns of a question and the model's replies. Returns the tools of each request."""
        messages, gov = [], Governor()
        for question, *replies in turns:
            messages = run_tools(
                openai_client(server.endpoint),
                next(governors) if governors else gov,
                model="scripted",
                tools=TOOLS,
                select=select,
                messages=[*messages, {"role": "user", "content": server.on(question, *replies)}],
            ).messages
        return [view.offered for view in server.views]

    return converse


def test_each_yes_gets_the_tool_of_its_own_proposal(converse):
    offered = converse(("My order", "Shall I issue a refund?"), ("yes", "And a coupon?"), ("yes", "Done."))
    assert offered == [["get_order"], ["get_order", "issue_refund"], [each.__name__ for each in TOOLS]]


@pytest.mark.parametrize(
    ("reply", "added"),
    [("Yes, for that order", "issue_refund"), ("Да", "issue_refund"), ("No, a coupon", "send_voucher")],
)
def test_the_users_own_words_come_first_if_they_name_a_new_tool(converse, reply, added):
    offered = converse(("My order", "Shall I issue a refund?"), (reply, "Done."))
    assert [name for name in offered[-1] if name != SEARCH] == ["get_order", added]


def test_an_embedder_does_not_put_its_match_for_a_yes_first(converse):
    def embedder(texts):
        return [[1, 0] if "refund" in text else [0, 1] if "order's" in text else [-1, 0] for text in texts]

    turns = ("The order's status", "Shall I issue a refund?"), ("Yes", "Done.")
    assert converse(*turns, select=Selection(1, embedder=embedder))[-1] == ["get_order", "issue_refund"]


def test_a_tool_learns_the_proposal_and_not_the_yes(converse):
    catalogue = catalogue_of(TOOLS)
    turns = ("My order", "A refund, then?"), ("Sí", call("issue_refund", order_id="7"), "Done.")
    converse(*turns, select=Selection(1, catalogue=catalogue))
    assert catalogue.history == [("A refund, then?", "issue_refund")]


@pytest.mark.parametrize(
    ("question", "select", "can_search"),
    [
        ("Reimburse me", 1, True),
        ("My order came broken, so reimburse everything", 1, True),
        ("The status of order 1234", 1, False),
        ("Reimburse me", 3, False),
        ("Reimburse me", Selection(1, fixed=False), False),
    ],
)
def test_the_search_is_offered_if_a_message_may_be_about_a_tool_left_out(
    converse, question, select, can_search
):
    assert (SEARCH in converse((question, "Done."), select=select)[0]) is can_search


def test_what_a_search_found_stays_offered_on_a_worker_that_stored_nothing(converse, server):
    turns = ("Reimburse me", call(SEARCH, query="money"), "Which?"), ("7", "Done.")
    offered = converse(*turns, governors=iter([Governor(), Governor()]))
    assert offered == [["get_order", SEARCH], *[["get_order", SEARCH, "issue_refund"]] * 2]
    assert server.views[2].messages[:3] == server.views[1].messages


def test_a_fixed_list_does_not_follow_the_exchange(converse, server):
    turns = ("My order", "Shall I issue a refund?"), ("Yes", "Done.")
    first, second = converse(*turns, select=Selection(1, fixed=True))
    assert first == second == ["get_order", SEARCH, "call_found_tool"]


async def test_a_retriever_reads_the_exchange_too(server):
    retriever = GovernedToolRetriever(TOOLS, Governor(), 1)
    agent = FunctionAgent(llm=openai_like(server.endpoint), tool_retriever=retriever)
    memory = ChatMemoryBuffer.from_defaults(token_limit=9999)
    await agent.run(server.on("My order", "Shall I issue a refund?"), memory=memory)
    await agent.run(server.on("Yes please", "Done."), memory=memory)
    assert server.views[-1].offered == ["get_order", "issue_refund"]


@pytest.mark.parametrize(
    ("other", "needed", "request_"),
    [
        ("도시의 날씨를 조회합니다", "주문을 취소합니다", "주문 취소해 주세요"),
        ("도시의 날씨를 조회합니다", "책을 찾습니다", unicodedata.normalize("NFD", "책 있어요?")),
        ("Показывает погоду в городе", "Отменяет заказ клиента", "Хочу отменить мои заказы"),
        ("Показує погоду", "Скасовує замовлення", "Скасуйте, будь ласка"),
        ("Δείχνει τον καιρό", "Ακυρώνει μια παραγγελία", "ΑΚΥΡΩΣΗ ΠΑΡΑΓΓΕΛΙΑΣ"),
        ("يعرض حالة الطقس", "يُلغي الطلب", "أريد إلغاء طلبي"),
        ("מציג את מזג האוויר", "מבטל הזמנה", "לבטל את ההזמנות"),
        ("मौसम बताता है", "किताब खोजता है", "किताबें दिखाओ"),
        ("แสดงสภาพอากาศ", "ยกเลิกคำสั่งซื้อ", "ขอยกเลิกหน่อย"),
        ("查询天气", "查找书", "有这本书吗"),
        ("天気を調べる", "PDFをダウンロードする", "ｐｄｆがほしい"),
        ("Muestra el tiempo", "Crea una devolución", "devolucion"),
    ],
)
def test_other_scripts_are_searched_in_any_form_of_a_word(other, needed, request_):
    catalogue = Catalogue([{"name": "a", "description": other}, {"name": "b", "description": needed}])
    assert Governor().select(request_, catalogue, k=1) == ["b"]
