"""A hand-built `StateGraph` with a governed model and governed tools."""

import functools
import operator

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


def model_node(model, is_async=False, stream=False):
    def call(state):
        if stream:
            return {"messages": [functools.reduce(operator.add, model.stream(state["messages"]))]}
        return {"messages": [model.invoke(state["messages"])]}

    async def acall(state):
        if stream:
            chunks = [chunk async for chunk in model.astream(state["messages"])]
            return {"messages": [functools.reduce(operator.add, chunks)]}
        return {"messages": [await model.ainvoke(state["messages"])]}

    return acall if is_async else call


def graph_of(node, tools, screen=None, context_schema=None):
    graph = StateGraph(MessagesState, context_schema=context_schema)
    graph.add_node("model", node).add_node("tools", ToolNode(tools)).add_edge("tools", "model")
    graph.add_conditional_edges("model", tools_condition)
    if screen:
        graph.add_node("screen", screen)
    return graph.add_edge(START, "screen" if screen else "model").compile(checkpointer=InMemorySaver())
