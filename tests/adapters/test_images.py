"""Images from tools, through each framework that carries them to a model."""

import functools
import json
import re

import pytest
from langchain.agents import create_agent
from llama_index.core.base.llms.types import ImageBlock
from llama_index.llms.openai import OpenAIResponses

from governor_adapters import langchain as lc
from governor_adapters import llamaindex as li
from governor_adapters import openai as oa
from governor_core import ContextBudget, Governor, Read
from tests.support.drivers import chat_openai, openai_client, wait
from tests.support.pictures import block, from_url, plain
from tests.support.scripted_server import call, forever

IMAGES = {name: plain(3136, 200, name) for name in ("red", "green", "blue", "white", "black")}
IMAGES["damaged"] = "data:image/png;base64,AAAA"


def tool_giving(content):
    def view(path: str):
        """Loads an image."""
        return content(IMAGES[path])

    return view


def through_langchain(server, gov, question, content):
    model = chat_openai(server.endpoint, use_responses_api=True)
    agent = create_agent(model, [tool_giving(content)], middleware=[lc.GovernorMiddleware(gov)])
    return agent.invoke({"messages": question})["messages"][-1].text


def through_llamaindex(server, gov, question, content):
    llm = OpenAIResponses("gpt-4o", api_base=server.endpoint.base_url, api_key="none", max_retries=0)
    agent = li.GovernedFunctionAgent(llm=llm, tools=[tool_giving(content)], governor=gov, streaming=False)

    async def run():
        return str(await agent.run(question, max_iterations=60))

    return wait(run())


def through_run_tools(server, gov, question, content):
    client = openai_client(server.endpoint)
    return oa.run_tools(
        client, gov, model="m", messages=question, tools=[tool_giving(content)], api="responses"
    ).text


def through_hook(server, gov, question, content, is_async=False):
    hook, items = oa.ToolHook(gov.session(), [tool_giving(content)]), [{"role": "user", "content": question}]
    hook.new_turn()
    while not hook.stopped:
        shaped = wait(hook.ashaped(items, "responses")) if is_async else hook.shaped(items, "responses")
        reply = openai_client(server.endpoint).responses.create(model="m", input=shaped)
        if reply.output_text:
            return reply.output_text
        items += [*reply.output, *hook.run(reply.output)]
    return hook.final_message


FORMS = {
    "langchain": (
        through_langchain,
        lambda url: [{"type": "image", "mime_type": "image/png", "base64": url.partition(",")[2]}],
    ),
    "langchain-url": (through_langchain, lambda url: [{"type": "image_url", "image_url": {"url": url}}]),
    "llamaindex": (
        through_llamaindex,
        lambda url: ImageBlock(image=url.partition(",")[2].encode(), image_mimetype="image/png"),
    ),
    "run_tools": (through_run_tools, block),
    "hook": (through_hook, block),
    "hook-async": (functools.partial(through_hook, is_async=True), block),
}


@pytest.fixture(params=FORMS)
def ask(request, server):
    through, content = FORMS[request.param]
    gov = Governor({"view": Read()}, context=ContextBudget(image_loads=2))
    return lambda question: through(server, gov, question, content)


def images_in(view):
    return re.findall(r"data:image/[^\"]+", json.dumps(view.body))


def test_an_image_is_fitted_then_pointed_to_then_refused_and_a_damaged_one_is_an_error(ask, server):
    ask(server.on("look", *(call("view", path=path) for path in ("red", "red", "damaged", "red")), "Done."))
    fitted, repeat, damaged, refused = server.views[-1].results
    assert [from_url(url).size for url in images_in(server.views[-1])] == [(1568, 100)]
    assert "shown at 50% scale" in fitted and "already in context" in repeat and "scale" not in repeat
    assert "Error: an image cannot be shown" in damaged and "loaded 2 times" in refused


def test_cycling_through_images_is_stopped(ask, server):
    said = ask(server.on("look", forever(*(call("view", path=path) for path in list(IMAGES)[:3]))))
    assert "stuck in a loop" in said and len(images_in(server.views[-1])) == 3


def test_a_file_that_llamaindex_would_read_is_fitted_too(server, tmp_path):
    from_url(IMAGES["red"]).save(tmp_path / "a.png")
    question = server.on("look", call("view", path="red"), "Done.")
    through_llamaindex(
        server, Governor(context=ContextBudget()), question, lambda url: ImageBlock(path=tmp_path / "a.png")
    )
    assert [from_url(url).size for url in images_in(server.views[-1])] == [(1568, 100)]


def test_a_file_that_changes_later_does_not_change_an_earlier_message(server, tmp_path):
    def overwriting(url):
        from_url(url).resize((20, 20)).save(tmp_path / "a.png")
        return ImageBlock(path=tmp_path / "a.png")

    question = server.on("look", call("view", path="red"), call("view", path="blue"), "Done.")
    through_llamaindex(server, Governor(context=ContextBudget()), question, overwriting)
    assert [from_url(url).getpixel((0, 0)) for url in images_in(server.views[-1])] == [
        (255, 0, 0),
        (0, 0, 255),
    ]
