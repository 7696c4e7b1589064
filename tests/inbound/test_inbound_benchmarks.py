import gzip
import json

from benchmarks import confirmation, masking


def test_yeses_are_counted_only_before_a_write(tmp_path):
    def exchange(text, tool):
        asked = {"role": "assistant", "tool_calls": [{"function": {"name": tool}}]}
        return [{"role": "user", "content": text}, asked]

    (folder := tmp_path / "shop").mkdir()
    tools = {"pay": {"effect": "write"}, "find": {"effect": "read"}}
    (folder / "tools.json").write_text(json.dumps({"tools": tools}))
    messages = [*exchange("Yes, pay it", "pay"), *exchange("Yes, if free", "pay"), *exchange("Yes", "find")]
    (folder / "conversations.jsonl.gz").write_bytes(
        gzip.compress(json.dumps({"messages": messages}).encode())
    )
    counts = confirmation.main([str(tmp_path)])
    assert counts["opening yes", "before a write"] == (1, 2)
    assert counts["opening yes", "hedged, anywhere"] == (0, 1)


def test_changed_files_are_counted(tmp_path):
    (tmp_path / "a.py").write_text("self.password = password")
    (tmp_path / "b.py").write_text("password = 'fake1234'")
    assert masking.main([str(tmp_path)]) == (1, 2)
