"""The HTTP endpoints. Each worker is one process that imports this module."""

import asyncio
import contextlib
import hmac
import os
import pathlib
from typing import Annotated

from fastapi import Body, Depends, FastAPI, Header, HTTPException, Path
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from examples.service import database, turns
from examples.service.agent import client, gov
from governor_core import Session, StoreError

USERS = {"alice-token": "alice", "bob-token": "bob"}  # put your own sign-in here
WEBHOOK_SECRET = os.environ["WEBHOOK_SECRET"]


@contextlib.asynccontextmanager
async def lifespan(app):
    async with gov, client:
        yield
        await asyncio.gather(*turns.running, return_exceptions=True)


app = FastAPI(lifespan=lifespan)
Id = Annotated[str, Path(pattern="^[A-Za-z0-9-]{1,64}$")]


async def chat_session(chat: Id, bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]):
    """The user comes from the token alone. Two users who pick one chat id get two conversations."""
    if bearer.credentials not in USERS:
        raise HTTPException(401, "Unknown token.")
    user = USERS[bearer.credentials]
    return gov.session(f"{user}/{chat}", user=user)


Chat = Annotated[Session, Depends(chat_session)]
Text = Annotated[str, Body(embed=True, min_length=1, max_length=4000)]


@app.get("/")
async def page():
    return FileResponse(pathlib.Path(__file__).with_name("page.html"))


@app.get("/chats/{chat}")
async def read_chat(session: Chat):
    messages = await asyncio.to_thread(database.messages_of, session.user, session.id)
    return {
        "messages": [
            {"role": each["role"], "text": each["content"]}
            for each in messages
            if each["role"] in ("user", "assistant") and each.get("content")
        ],
        "parked": [
            {"id": each.id, "tool": each.tool, "arguments": each.arguments}
            for each in await session.aparked()
            if not each.confirmed
        ],
    }


@app.post("/chats/{chat}/messages")
async def send_message(session: Chat, text: Text):
    return await turns.start(session, text=text)


@app.post("/chats/{chat}/parked/{call_id}/confirm")
async def confirm(session: Chat, call_id: Id):
    return await turns.start(session, confirm=call_id)


@app.post("/chats/{chat}/parked/{call_id}/decline", status_code=204)
async def decline(session: Chat, call_id: Id):
    if not await session.adecline(call_id):
        raise HTTPException(409, "That request has been answered already, or has expired.")


async def from_warehouse(x_webhook_secret: Annotated[str, Header()] = ""):
    if not WEBHOOK_SECRET or not hmac.compare_digest(x_webhook_secret.encode(), WEBHOOK_SECRET.encode()):
        raise HTTPException(401, "Wrong secret.")


@app.post("/webhooks/order-changed", status_code=204, dependencies=[Depends(from_warehouse)])
async def order_changed(customer: Text, order_id: Text):
    await gov.ainvalidate(f"orders:{customer}:{order_id}")


@app.exception_handler(StoreError)
async def store_failed(request, error):
    return JSONResponse({"detail": "Please try again in a moment."}, 503)


@app.exception_handler(RequestValidationError)
async def bad_request(request, error):  # FastAPI's own reply quotes the input, which may not be valid text
    problems = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
    return JSONResponse({"detail": "; ".join(problems)}, 422)
