"""Starts two workers on loopback. The model is a script, unless --base-url and --model name a real one."""

import argparse
import os
import secrets

import uvicorn

from examples.service import database
from examples.service.model import ScriptedModel

parser = argparse.ArgumentParser(prog="python -m examples.service", description=__doc__)
parser.add_argument("--base-url", help="an OpenAI-compatible endpoint, whose key is in OPENAI_API_KEY")
parser.add_argument("--model")
parser.add_argument("--port", type=int, default=8000)
options = parser.parse_args()
if bool(options.base_url) != bool(options.model):
    parser.error("give both --base-url and --model, or neither")

os.environ["MODEL"] = options.model or "scripted"
os.environ["OPENAI_BASE_URL"] = options.base_url or ScriptedModel().url
os.environ.setdefault("OPENAI_API_KEY", "none")
if not os.environ.get("WEBHOOK_SECRET"):
    os.environ["WEBHOOK_SECRET"] = secrets.token_hex(16)
    print("The webhook's secret is", os.environ["WEBHOOK_SECRET"], flush=True)

database.create()
uvicorn.run("examples.service.app:app", host="127.0.0.1", port=options.port, workers=2)
