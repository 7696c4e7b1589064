"""Finds the declaration that applies to a call, and warns about declarations that look mistaken."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TypeAlias

from governor_core._util import validate
from governor_core.errors import Warnings
from governor_core.policy import globs
from governor_core.policy.effects import Arguments, Declaration, Effect, Poll, Read, Write
from governor_core.policy.hints import Trust, TrustedHints
from governor_core.policy.tool import BUILTIN, Tool

Policy: TypeAlias = Read | Poll | Write

NOT_DECLARED = "not declared"

_UNDECLARED = Write()
_MAX_REMEMBERED = 10_000


class DefaultName(str):
    """A tool name supplied by a ready-made declaration. An agent that lacks the tool gets no warning."""

    expects_match = True  # the user named no tool, so at least one of these names should match


class OptionalDefaultName(DefaultName):
    """A default name that is added to names that the user gave, so none of these needs to match."""

    expects_match = False


class Declarations:
    """A governor's declarations, looked up by exact name, then by glob, then by MCP read-only hint."""

    def __init__(
        self,
        declared: Mapping[str, Declaration],
        trusted: Trust,
        warnings: Warnings,
        shadowed: Sequence[str] = (),
    ) -> None:
        if not isinstance(declared, Mapping):
            raise TypeError(
                "tools must map names to declarations, such as {'get_order': Read(ttl=60)}; "
                f"got a {type(declared).__name__}"
            )
        self._declared = {
            validate.text("a tool's name", name): _checked(name, each) for name, each in declared.items()
        }
        self._globs = globs.GlobIndex(filter(globs.is_glob, self._declared))
        self._hints = TrustedHints(trusted, warnings)
        self._warnings = warnings
        self._shadowed = frozenset(shadowed)
        self._shadowed_globs = globs.GlobIndex(filter(globs.is_glob, shadowed))
        self._unchecked_shadowed = self._shadowed
        self._decorated: dict[str, str] = {}
        defaults = {name: name.expects_match for name in declared if isinstance(name, DefaultName)}
        self._default_names = {name for name, expects_match in defaults.items() if expects_match}
        self._unmatched = set(self._declared) - defaults.keys()
        self._checked_calls: set[str] = set()
        self._by_glob: dict[str, Declaration | None] = {}
        self.may_have_once_only = False
        # For each name or glob in an `undone_by`, the longest window of the writes that it undoes.
        self._undoers: dict[str, float] = {}
        for each in self._declared.values():
            self._note_once_only(each)

    def add(self, name: str, declaration: Declaration, function: str) -> None:
        """Declares a decorated function. Only a redefinition with the same effect may replace it."""
        earlier = self._declared.get(name, _checked(name, declaration))
        if earlier != declaration and (
            self._decorated.get(name) != function or type(earlier) is not type(declaration)
        ):
            raise ValueError(f"{name!r} is already declared differently; drop one, or give this one a name=")
        self._declared[name] = declaration
        self._decorated[name] = function
        self._note_once_only(declaration)

    def undone_by(self, tool: str) -> dict[str, float]:
        """Returns the `undone_by` entries that match this tool, each with its longest `once_within`."""
        undoers = self._undoers.copy()  # another thread may add to it
        return {pattern: window for pattern, window in undoers.items() if fnmatchcase(tool, pattern)}

    def _note_once_only(self, declaration: Declaration) -> None:
        """Records that once-only writes may occur, and which tools undo them."""
        if isinstance(declaration, Write) and declaration.once_within:
            self.may_have_once_only = True
            for pattern in declaration.undone_by:
                if self._undoers.get(pattern, 0) < declaration.once_within:
                    self._undoers[pattern] = declaration.once_within
        elif callable(declaration):
            self.may_have_once_only = True

    def is_on_trial(self, name: str, policy: Policy) -> bool:
        """Whether `shadow=` names this tool. A glob never takes away the protection of a write."""
        if not self._shadowed or name in BUILTIN:
            return False
        is_protected = isinstance(policy, Write) and bool(policy.once_within or policy.confirm)
        return name in self._shadowed or (not is_protected and bool(self._shadowed_globs.matching(name)))

    def policy_for(self, tool: Tool, args: Arguments) -> tuple[Policy, str | None]:
        """`declared_for`, for whatever acts on a policy. A read that is on trial counts as undeclared."""
        declared = self.declared_for(tool, args)
        if self._shadowed and isinstance(declared[0], Read) and self.is_on_trial(tool.name, declared[0]):
            return _UNDECLARED, "it is in shadow mode"
        return declared

    def declared_for(self, tool: Tool, args: Arguments) -> tuple[Policy, str | None]:
        """Returns the policy of one call, and the reason if the call is treated as undeclared."""
        declaration = tool.declaration or self._find(tool.name)
        if isinstance(declaration, Read | Poll | Write):
            return declaration, None
        if declaration is None:
            hinted = self._hints.read_for(tool)
            return (_UNDECLARED, NOT_DECLARED) if hinted is None else (hinted, None)
        try:
            policy = declaration(args)
        except Exception as error:
            return _UNDECLARED, f"its declaring function raised {type(error).__name__}"
        if not isinstance(policy, Read | Poll | Write):
            return _UNDECLARED, "its declaring function returned no Read, Poll or Write"
        self._note_once_only(policy)
        return policy, None

    def is_fixed(self, tool: Tool) -> bool:
        """Returns whether all of a tool's calls have the same policy, whatever their arguments."""
        return not callable(tool.declaration or self._find(tool.name))

    def fixed_policy(self, tool: Tool) -> Policy | None:
        """Returns the policy of all of a tool's calls, or None if a function decides it for each."""
        return self.declared_for(tool, {})[0] if self.is_fixed(tool) else None

    @property
    def write_names(self) -> list[str]:
        """The names and globs that are declared as writes."""
        return [name for name, each in self._declared.copy().items() if isinstance(each, Write)]

    @property
    def has_once_only(self) -> bool:
        return any(isinstance(each, Write) and each.once_within for each in self._declared.values())

    def check_against(self, tools: Iterable[Tool]) -> None:
        """Warns about declarations that do not fit an agent's tools."""
        names = []
        tools = [each for each in tools if each.name not in BUILTIN]
        self._hints.check_against(tools)
        for tool in tools:
            names.append(tool.name)
            if isinstance(declaration := self._find(tool.name), Effect):
                self.check_templates(tool.name, declaration, tool.parameters)
        self._check_undoers(names)
        if names and self._unchecked_shadowed:
            shadowed, self._unchecked_shadowed = self._unchecked_shadowed, frozenset()
            self._warnings.once_each(
                sorted(globs.unmatched(shadowed, [*self._declared, *names])),
                lambda pattern: (
                    f"shadow= names {pattern!r}, which matches no tool.{validate.suggestion(pattern, names)}"
                ),
                "entries of shadow= match no tool",
            )
        if names and self._default_names:
            defaults, self._default_names = self._default_names, set()
            if defaults.isdisjoint(names):
                self._warnings.once(
                    "None of this agent's tools has one of the default names of file_tools. "
                    "Name them with its options read, search, write, editor and shell."
                )
        if names and self._unmatched:
            unchecked, self._unmatched = self._unmatched, set()
            self._warnings.once_each(
                sorted(globs.unmatched(unchecked, names)),
                lambda declared: (
                    f"The declaration {declared!r} matches none of this agent's tools."
                    f"{validate.suggestion(declared, names)}"
                ),
                "declarations match none of this agent's tools",
            )

    def check_call(self, name: str, parameters: Callable[[], frozenset[str] | None]) -> None:
        """Checks a tool's templates on its first call, for a tool that no agent has listed."""
        if name not in self._checked_calls and len(self._checked_calls) < _MAX_REMEMBERED:
            self._checked_calls.add(name)
            if isinstance(declaration := self._find(name), Effect):
                self.check_templates(name, declaration, parameters())

    def check_templates(self, name: str, policy: Effect, parameters: frozenset[str] | None) -> None:
        """Warns if a resource template or `once_key` names an argument that the tool lacks."""
        for argument in (policy.once_key or ()) if isinstance(policy, Write) else ():
            if parameters is not None and argument not in parameters:
                self.warn_of_once_key(name, argument, parameters)
        for template in policy._templates if parameters is not None else ():
            for argument in sorted(template.arguments.difference(parameters or ())):
                self._warnings.once(
                    f"A resource template of {name!r} names {argument!r}, which is no argument of that tool, "
                    f"so the resource is widened to cover every value of it."
                    f"{validate.suggestion(argument, parameters or ())}"
                )

    def warn_of_once_key(self, name: str, argument: str, parameters: Iterable[str]) -> None:
        self._warnings.once(
            f"The once_key of {name!r} names {argument!r}, which is no argument of that tool, so calls that "
            f"it cannot tell apart are refused.{validate.suggestion(argument, parameters)}"
        )

    def _check_undoers(self, names: list[str]) -> None:
        writes = {name: each for name in names if isinstance(each := self._find(name), Write)}
        named_by = {pattern: name for name, write in writes.items() for pattern in write.undone_by}
        if named_by:
            self._warnings.once_each(
                sorted(globs.unmatched(named_by, [*self._declared, *names])),
                lambda pattern: (
                    f"The undone_by of {named_by[pattern]!r} names {pattern!r}, which matches no tool."
                    f"{validate.suggestion(pattern, names)}"
                ),
                "entries of undone_by match no tool",
            )

    def _find(self, name: str) -> Declaration | None:
        if name in self._declared:
            return self._declared[name]
        if name in self._by_glob:
            return self._by_glob[name]
        found = next((self._declared[glob] for glob in self._globs.matching(name)), None)
        if len(self._by_glob) < _MAX_REMEMBERED and len(name) <= 200:
            self._by_glob[name] = found
        return found


def _checked(name: str, declaration: Declaration) -> Declaration:
    given: object = declaration
    if isinstance(given, type) and issubclass(given, Effect):
        raise TypeError(f"{name!r} is declared as the class itself; write {given.__name__}()")
    is_function = callable(declaration) and not inspect.iscoroutinefunction(declaration)
    if not is_function and not isinstance(declaration, Read | Poll | Write):
        raise TypeError(
            f"{name!r} must be declared as Read(), Poll(), Write(), or a plain function of the arguments "
            f"that returns one; got {declaration!r}"
        )
    return declaration
