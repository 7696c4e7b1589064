import gzip
import json

from benchmarks import context, errors, traces

LABELS = {
    "get": {"effect": "read", "reads": ["order:{id}"]},
    "cancel": {"effect": "write", "writes": ["order:{id}"]},
}


def measure(folder, episodes, labels=LABELS):
    (source := folder / "made-up").mkdir()
    (source / "tools.json").write_text(json.dumps({"tools": labels}))
    rows = [
        {
            "world": "w",
            "run": "r",
            "success": success,
            "calls": [
                {"turn": n, "tool": t, "args": {"id": 1}, "result": r, "error": "!" in r}
                for n, (t, r) in enumerate(calls)
            ],
        }
        for success, calls in episodes
    ]
    (source / "episodes.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    return traces.main([str(folder)])


CANCELS = (True, [("get", "open"), ("get", "open"), ("cancel", "ok"), ("get", "cancelled")])


def test_it_counts_hits_stale_hits_and_stops(tmp_path):
    figures = measure(tmp_path, [CANCELS, (False, [("get", "open")] * 5), (True, [("get", "open")])])
    assert [figures[f"{name}: hits"] for name in ("alone", "shared", "alone, naive")] == [5, 6, 6]
    assert [figures[f"{name}: stale"] for name in ("alone", "shared", "alone, naive")] == [0, 0, 1]
    assert (figures["successful episodes stopped"], figures["failed episodes stopped"]) == (0, 1)
    assert (figures["successful episodes warned"], figures["failed episodes warned"]) == (0, 1)


def test_both_tests_for_an_error_are_scored_against_the_labels(tmp_path):
    results = ["Error: down!", "Quota exceeded!", "Nope!", "Error handling in Go", "open"]
    measure(tmp_path, [(True, [("get", each)]) for each in results])
    figures = errors.main([str(tmp_path)])
    assert (figures["errors"], figures["successes"]) == (3, 2)
    assert [figures[f"wide: {name}"] for name in ("errors found", "successes flagged")] == [2, 1]
    assert [figures[f"narrow: {name}"] for name in ("errors found", "successes flagged")] == [1, 0]


def test_it_sees_our_own_stale_hits_when_a_label_is_wrong(tmp_path):
    figures = measure(tmp_path, [CANCELS], {**LABELS, "cancel": {"effect": "write", "writes": ["other"]}})
    assert figures["alone: stale"] == 1


def test_what_pointers_save_is_reported_apart_from_what_the_cut_saves(tmp_path):
    measure(tmp_path, [(True, [("get", "a" * 2000)] * 2), (True, [("get", "b" * 150_000)])])
    figures = context.report_traces(tmp_path)
    assert (figures["characters"], figures["results cut"]) == (156_000, 1)
    assert 1800 < figures["pointers alone"] < 2000 and 50_000 <= figures["cut alone"] < 50_200
    assert figures["both"] == figures["pointers alone"] + figures["cut alone"]
