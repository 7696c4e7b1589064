"""Other processes on the same store. They import little, so that they start quickly."""

import contextlib
import dataclasses
import multiprocessing
import os
import resource
import signal

from governor_core import ContextBudget, Governor, Read, Replay, Write
from tests.support.models import ask

CONTEXT = multiprocessing.get_context("spawn")
TOOLS = {
    "get": Read(ttl=3600, resources="order:{order}", share="everyone"),
    "cancel": Write(resources="order:{order}"),
    "refund": Write(resources="order:{order}", once_within=600),
}
ORDER = {"order": 7}


@dataclasses.dataclass
class Line:
    sku: str


@dataclasses.dataclass
class Invoice:
    lines: list[Line]


def get_invoice(order) -> Invoice:
    return Invoice([Line(f"from {os.getpid()}")])


@contextlib.contextmanager
def worker(function, *arguments):
    process = CONTEXT.Process(target=function, args=arguments, daemon=True)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


@contextlib.contextmanager
def frozen(process):
    os.kill(process.pid, signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    try:
        yield
    finally:
        os.kill(process.pid, signal.SIGCONT)


def held_call(url, name, reports, release, start=None):
    """Reports "running" from inside the tool, which returns its process id once `release` is set."""

    def tool(order):
        reports.put("running")
        release.get()
        return os.getpid()

    with Governor(TOOLS, store=url) as gov:
        if start is not None:
            start.wait()
        outcome = gov.session(user="alice").call(name, ORDER, tool)
    reports.put((str(outcome.status), outcome.value))


def held_step(url, reports, release):
    def model(request):
        reports.put("running")
        release.get()
        return "from the worker"

    with Governor(store=url, replay=Replay()) as gov:
        ask(gov, model, "q")


def load_twice(url, reports, start):
    with Governor(store=url, context=ContextBudget(image_loads=3, image_tools={"view": "path"})) as gov:
        session = gov.session("chat", user="alice")
        start.wait()
        for _ in range(2):
            reports.put(str(session.call("view", {"path": "a.png"}, lambda path: "seen").status))


def read_invoice(url, reports):
    with Governor(TOOLS, store=url) as gov:
        outcome = gov.session().call("get", ORDER, get_invoice)
    reports.put((str(outcome.status), repr(outcome.value)))


def day_on_a_crippled_disk(url, fault, reports):
    """Reads, writes and reads again once the file cannot be written."""
    with Governor(TOOLS, store=url) as gov:
        session = gov.session(user="alice")
        session.call("get", ORDER, lambda order: "open")
        if fault == "full":
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        else:
            gov.close()
            os.chmod(url.removeprefix("sqlite:///"), 0o444)
            if os.geteuid() == 0:  # whom no mode stops
                os.seteuid(65534)
            session = Governor(TOOLS, store=url).session(user="alice")
        calls = [("cancel", "ok"), ("get", "cancelled"), ("get", "cancelled"), ("refund", "paid")]
        outcomes = [session.call(name, ORDER, lambda order, result=result: result) for name, result in calls]
        reports.put([(str(each.status), each.value if each.has_value else None) for each in outcomes])
