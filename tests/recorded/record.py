"""Records the cassettes against any OpenAI-compatible endpoint. Its key is read from OPENAI_API_KEY."""

import argparse
import functools
import json
import os

from examples import demo
from examples.recording import SOURCE, Endpoint, cassette
from tests.recorded.scenarios import (
    CLASSIFIERS,
    QUESTIONS,
    RECORDED_DRIVERS,
    REPLAYING_DRIVERS,
    play,
    play_classifier,
    play_react_replay,
    play_read_ahead,
    play_replay,
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--server", default="not stated", help="what serves the model, for source.json")
    parser.add_argument("--only", default="", help="record only the cassettes whose names hold this")
    arguments = parser.parse_args()
    endpoint = Endpoint(arguments.base_url, arguments.model, os.environ.get("OPENAI_API_KEY", "none"))
    source = {"model": arguments.model, "server": arguments.server}
    SOURCE.write_text(json.dumps(source, indent=2) + "\n", encoding="utf-8")
    if arguments.only in "demo":
        demo.compare(endpoint, functools.partial(cassette, record=True))
    for scenario in QUESTIONS:
        for driver in RECORDED_DRIVERS:
            if arguments.only in (name := f"{driver}.{scenario}"):
                with cassette(name, record=True):
                    played = play(scenario, driver, endpoint)
                print(name, [str(event.kind) for event in played.events], played.answers, flush=True)
    for driver in REPLAYING_DRIVERS:
        if arguments.only in (name := f"{driver}.replay"):
            with cassette(name, record=True) as tape:
                print(name, [answer for answer, *_ in play_replay(driver, endpoint, tape)], flush=True)
    if arguments.only in (name := "llamaindex-react.replay"):
        with cassette(name, record=True):
            print(name, play_react_replay(endpoint))
    if arguments.only in (name := "openai-chat.read-ahead"):
        with cassette(name, record=True):
            print(name, play_read_ahead(endpoint)[:2])
    for adapter in CLASSIFIERS:
        if arguments.only in (name := f"{adapter}.classifier"):
            with cassette(name, record=True):
                print(name, [admission.reason for admission in play_classifier(adapter, endpoint)])


if __name__ == "__main__":
    main()
