"""`file_etag` and `file_tools`, against real files."""

import os
import queue
import subprocess
from pathlib import Path

import pytest

from governor_core import Governor, GovernorWarning, PolicyError, Read, Write, file_etag, file_tools
from governor_core.adapter import Binding, Tool
from tests.support.doubles import PATIENCE, Counter

SPELLINGS = [
    "src/app.py",
    "./src/app.py",
    "src\\app.py",
    "/src/app.py",
    "/workspace/src/app.py",
    "{root}/src/app.py",
]


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A tool's folder. Our own working directory is another, and is empty."""
    (tmp_path / "project/src/deep").mkdir(parents=True)
    (tmp_path / "project/src/app.py").write_text("old")
    (tmp_path / "project/src/deep/util.py").write_text("util")
    (tmp_path / "project/notes").write_text("notes")
    (tmp_path / "ours").mkdir()
    monkeypatch.chdir(tmp_path / "ours")
    return tmp_path / "project"


@pytest.fixture
def same_name_here(root):
    Path("src").mkdir()
    Path("src/app.py").write_text("unrelated")


class Workspace:
    def __init__(self, gov, root):
        self.session, self.root = gov.session(), root

    def file(self, path):
        path = path.replace("\\", "/").removeprefix(str(self.root)).removeprefix("/workspace")
        return self.root / path.lstrip("/")

    def read(self, path):
        return self.session.call("read_file", {"path": path}, lambda path: self.file(path).read_text())

    def write(self, path, text):
        self.session.call("write_file", {"path": path}, lambda path: self.file(path).write_text(text))

    def grep(self, **args):
        return self.session.call("grep", {"pattern": "a", **args}, Counter())


def recipe(**options):
    return {
        "read_file": Read(resources="file:{path}", etag=file_etag("path", **options)),
        "write_file": Write(resources="file:{path}"),
    }


@pytest.mark.parametrize("has_same_name", [False, True])
@pytest.mark.parametrize("written", SPELLINGS)
def test_the_recipe_gives_the_new_text_without_knowing_the_root(make, root, request, written, has_same_name):
    if has_same_name:
        request.getfixturevalue("same_name_here")
    files = Workspace(make(recipe()), root)
    paths = [each.format(root=root) for each in SPELLINGS]
    assert {files.read(path).value for path in paths} == {"old"}
    files.write(written.format(root=root), "new")
    assert {files.read(path).value for path in paths} == {"new"}


def test_the_recipe_keeps_its_hit_after_a_write_to_another_file(make, root, monkeypatch):
    monkeypatch.chdir(root)
    files = Workspace(make(recipe()), root)
    files.read("src/app.py")
    files.write(f"{root}/app.py", "other")
    assert files.read("src/app.py").status == "cached"


@pytest.mark.parametrize(
    "read, written",
    [("src\\app.py", "src/app.py"), ("src/app.py", ".\\src\\*.py"), ("/src/app.py", "\\src\\app.py")],
)
def test_a_backslash_separates_in_a_file_resource(make, read, written):
    session = make({"read": Read(resources="file:{path}"), "write": Write(resources="file:{path}")}).session()
    session.call("read", {"path": read}, Counter())
    session.call("write", {"path": written}, Counter())
    assert session.call("read", {"path": read}, Counter()).status == "executed"


@pytest.mark.parametrize(
    "etag, path, reason",
    [
        (file_etag(), "missing", "its etag found no file"),
        (file_etag(), [".", "missing"], "its etag found no file"),
        (file_etag(), [], "its etag found no file"),
        (lambda args: [1, file_etag()(args)], "missing", "its etag cannot be compared"),
        (lambda args: None, ".", "its etag function returned None"),
    ],
)
def test_an_etag_that_finds_nothing_stores_neither_its_read_nor_the_one_around_it(
    make, root, etag, path, reason
):
    session, tool = make({"inner": Read(etag=etag), "outer": Read()}).session(), Counter()

    def inner():
        return session.call("inner", {"path": path}, tool)

    assert [inner().reason, inner().value] == [reason, 2]
    assert [session.call("outer", {}, lambda: inner().value).value for _ in range(2)] == [3, 4]


def test_a_file_deleted_during_verification_is_no_wrong_hit(make, root, gate):
    gov, verdicts = make(recipe(root=root), verify=1), queue.Queue()
    gov.subscribe(lambda event: event.kind == "verify" and verdicts.put(event.wrong))
    session = gov.session()
    session.call("read_file", {"path": "notes"}, Counter("notes"))
    assert session.call("read_file", {"path": "notes"}, gate.before("gone")).value == "notes"
    gate.reached()
    (root / "notes").unlink()
    gate.open()
    assert verdicts.get(timeout=PATIENCE) is None


@pytest.mark.parametrize("declare", [file_tools, lambda root: recipe(root=root)])
@pytest.mark.parametrize("path", SPELLINGS)
def test_with_a_root_every_spelling_hits_and_sees_an_edit_from_outside(
    make, root, same_name_here, declare, path
):
    files, path, file = Workspace(make(declare(root)), root), path.format(root=root), root / "src/app.py"
    files.read(path)
    files.write("notes", "unrelated")
    assert files.read(path).status == "cached"
    before = file.stat()
    file.write_text("new")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert files.read(path).value == "new"


def test_a_symbolic_link_is_followed_and_may_be_repointed(make, root):
    files = Workspace(make(file_tools(root)), root)
    (root / "link").symlink_to("src/app.py")
    assert [files.read("link").status for _ in range(2)] == ["executed", "cached"]
    files.write("/src/app.py", "new")
    assert files.read("link").value == "new"
    (root / "link").unlink()
    (root / "link").symlink_to("notes")
    assert files.read("link").value == "notes"


@pytest.mark.parametrize(
    "args", [{}, {"path": None}, {"path": "/"}, {"path": "/workspace/src"}, {"path": "src"}]
)
@pytest.mark.parametrize(
    "command",
    [
        "printf edit > src/deep/util.py",
        "touch src/deep/new.py",
        "rm src/deep/util.py",
        "mv src/deep src/renamed",
        "mv notes src/app.py",
        "echo more >> ../linked/file",
        "touch ../not-yet",
        "echo deep > .gitignore",
    ],
)
def test_a_search_sees_any_change_below_its_folder(make, root, args, command):
    (root.parent / "linked").mkdir()
    (root.parent / "linked/file").write_text("linked")
    for name, target in {
        "out": root.parent / "linked",
        "dangling": root.parent / "not-yet",
        "cycle": "..",
    }.items():
        (root / "src/deep" / name).symlink_to(target)
    files = Workspace(make(file_tools(root, mount="/workspace")), root)
    assert [files.grep(**args).status for _ in range(2)] == ["executed", "cached"]
    subprocess.run(command, shell=True, cwd=root, check=True)
    assert files.grep(**args).status == "executed"


def test_a_search_outlasts_a_write_to_another_folder(make, root):
    files = Workspace(make(file_tools(root)), root)
    files.grep(path="src")
    files.write("notes", "changed")
    assert files.grep(path="src").status == "cached"


@pytest.mark.parametrize(
    "args, reason",
    [
        ({}, "more than 3 files"),
        ({"path": "nowhere"}, "found no file"),
        ({"path": "/unknown-mount/src"}, "found no file"),
        ({"path": "src", "glob": "../*"}, "may reach outside"),
        ({"path": "src", "pattern": "/etc/*"}, "may reach outside"),
    ],
)
def test_a_search_that_cannot_be_followed_is_not_stored(make, root, args, reason):
    files = Workspace(make(file_tools(root, max_entries=3)), root)
    assert [reason in files.grep(**args).reason for _ in range(2)] == [True, True]
    assert [files.grep(path="src").status for _ in range(2)] == ["executed", "cached"]


def test_the_editor_reads_only_when_it_views(make, root):
    session = make(file_tools(root)).session()
    statuses = [
        session.call("str_replace_based_edit_tool", {"command": command, "path": "/notes"}, Counter()).status
        for command in ("view", "view", "insert", "insert", "view")
    ]
    assert statuses == ["executed", "cached", "executed", "executed", "executed"]


def test_the_policy_file_declares_file_tools(root):
    Path("p.toml").write_text(
        '[files]\nroot = "../project"\nread = ["cat"]\narguments = "name"\nmount = "/repo"\n'
        '[tools.grep]\neffect = "write"\nresources = []'
    )
    with Governor.from_file("p.toml") as gov:
        session, cat = gov.session(), Counter()
        assert [session.call("cat", {"name": "/repo/notes"}, cat).value for _ in range(2)] == [1, 1]
        (root / "notes").write_text("changed")
        assert session.call("cat", {"name": "/repo/notes"}, cat).value == 2
        assert [session.call("grep", {}, Counter()).status for _ in range(2)] == ["executed"] * 2


@pytest.mark.parametrize(
    "table, problem",
    [
        ("", "files: it needs root"),
        ("root = 7", "root must be a string"),
        ("root = '.'\nraed = []", "Did you mean 'read'"),
        ("root = '.'\nmount = 'repo'", "mount must be an absolute path"),
        ("root = '.'\nread = 'a'\nwrite = 'a'", "two kinds"),
    ],
)
def test_a_mistake_in_the_files_table_is_named(root, table, problem):
    Path("p.toml").write_text(f"[files]\n{table}")
    with pytest.raises(PolicyError, match=problem):
        Governor.from_file("p.toml")


def test_file_tools_warn_where_they_can_do_nothing(make, root):
    Binding(make(file_tools(root))).register([Tool("grep")])
    Binding(make(file_tools(root, read="cat"))).register([Tool("cat")])
    with pytest.warns(GovernorWarning, match="default names of file_tools"):
        Binding(make(file_tools(root))).register([Tool("cat")])
    with pytest.warns(GovernorWarning, match="'cta' matches none"):
        Binding(make(file_tools(root, read="cta"))).register([Tool("cat")])
    with pytest.warns(GovernorWarning, match="is not a folder"):
        file_tools(root / "missing")
