"""The one walker. It decides which files exist, for the index and for every scanner."""

import math
import os
import stat
from collections import deque
from collections.abc import Callable, Collection, Sequence

from lsp_server.files.ignore import (
    NEVER_SEARCHED_NAMES,
    RULE_NAMES,
    RuleLoader,
    SourceKind,
    UnreadableRulesError,
)
from lsp_server.files.links import LinkResolver, WalkContext, is_link_status, stat_target
from lsp_server.files.options import WalkOptions
from lsp_server.files.paths import convert_to_system_path, is_within, remove_nested
from lsp_server.files.stamps import compute_stamp
from lsp_server.files.walk_result import WalkResult
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.uris import has_exact_name

# `lstat` relative to a descriptor saves the kernel from resolving the directory again for each entry.
_HAS_DIR_FD = os.stat in os.supports_dir_fd
_MODE_MASK, _READABLE_FILE_MODE = 0o170000 | stat.S_IROTH, stat.S_IFREG | stat.S_IROTH


class Walker:
    """Walks a root or subtrees of it, and caches each directory's rules. One thread at a time may use it."""

    def __init__(
        self,
        root: str,
        options: WalkOptions | None = None,
        *,
        on_directory: Callable[[str], None] = lambda _: None,
        walks_named_paths: bool = False,
    ) -> None:
        """`on_directory` is called before a directory is listed, so a watch added there misses nothing.

        With `walks_named_paths`, only `.janitoignore` can hide a subtree itself or a directory above it.
        """
        self._prefix = os.path.join(root, "").replace(os.sep, "/")
        self._options = options or WalkOptions()
        self._on_directory, self._walks_named_paths = on_directory, walks_named_paths
        self.rule_loader = RuleLoader(self._prefix, self._options)
        self._contexts: dict[str, WalkContext] = {}
        # The state of the current walk.
        self._result = WalkResult()
        self._pending: deque[tuple[str, WalkContext]] = deque()
        self._links = LinkResolver(self._prefix, self.rule_loader)

    def walk(
        self, subtrees: Collection[str], token: CancellationToken, file_limit: float = math.inf
    ) -> WalkResult:
        """List `subtrees`, none of which may lie within another, until `file_limit` files are found."""
        if stale := {path for path in subtrees if path in self._contexts}:
            self._contexts = {
                key: value for key, value in self._contexts.items() if not is_within(key, stale)
            }
        result, pending = self._result, self._pending
        try:
            for path in subtrees:
                token.check()
                self._visit_subtree(path)
            # Breadth first leaves many directories to share out. Depth first is nearly in sorted order.
            take_next = pending.pop if file_limit == math.inf else pending.popleft
            while pending and len(result.paths) < file_limit:
                token.check()
                queued_count = len(pending) - 1
                self._list_directory(*take_next(), token)
                if file_limit == math.inf:
                    pending.extend([pending.pop() for _ in range(len(pending) - queued_count)])
            result.unvisited = [directory for directory, _ in pending]
            return result
        finally:
            self._reset()

    def is_ignored(self, path: str, is_directory: bool = False) -> bool:
        """Whether a walk would leave out an entry at `path`. Neither it nor its parents need exist."""
        directory, _, name = path.rpartition("/")
        try:
            context = self._get_context(directory, allow_missing=True)
            return (
                not context
                or name in NEVER_SEARCHED_NAMES
                or self._is_hidden(path, is_directory, context, True)
            )
        finally:
            self._reset()

    def _reset(self) -> None:
        self._result, self._pending = WalkResult(), deque()
        self._links = LinkResolver(self._prefix, self.rule_loader)

    def _visit_subtree(self, path: str) -> None:
        directory, _, name = path.rpartition("/")
        if not path:
            self.rule_loader.external_stamps = {}
            self._result.metadata.walk_options[""] = repr(self._options)
            if context := self._load_inherited_context():
                self._pending.append(("", context))
        elif (context := self._get_context(directory)) and has_exact_name(self._prefix + directory, name):
            self._visit_entry(path, context, may_match=True, is_subtree=True)

    def _list_directory(self, directory: str, inherited: WalkContext, token: CancellationToken) -> None:
        self._on_directory(directory)
        self._result.directories.add(directory)
        system_path = convert_to_system_path(self._prefix + directory)
        descriptor = None
        try:
            if _HAS_DIR_FD:
                descriptor = os.open(system_path, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0))
            names = sorted(os.listdir(system_path if descriptor is None else descriptor))
        except OSError as error:
            self._skip(directory, error)
        else:
            if context := self._enter_directory(directory, inherited, RULE_NAMES.intersection(names)):
                self._visit_entries(directory and directory + "/", names, descriptor, context, token)
        finally:
            if descriptor is not None:
                os.close(descriptor)

    def _visit_entries(
        self,
        prefix: str,
        names: Sequence[str],
        descriptor: int | None,
        context: WalkContext,
        token: CancellationToken,
    ) -> None:
        """The hot loop. It adds plain files itself, and leaves every other entry to `_visit_entry`."""
        base = self._prefix + prefix
        candidates = context.rules.select_candidates(base, names) | NEVER_SEARCHED_NAMES.intersection(names)
        result, lstat = self._result, os.lstat
        add_path, add_stamp, add_size = result.paths.append, result.stamps.append, result.sizes.append
        for name in names:
            path = prefix + name
            if name in candidates:
                token.check()
                self._visit_entry(path, context, may_match=True)
                continue
            try:
                status = lstat(
                    convert_to_system_path(base + name) if descriptor is None else name, dir_fd=descriptor
                )
            except OSError as error:
                self._skip(path, error)
                continue
            if status.st_mode & _MODE_MASK == _READABLE_FILE_MODE and status.st_nlink < 2:
                add_path(path)
                add_stamp(compute_stamp(path, status))
                add_size(status.st_size)
            else:
                self._visit_entry(path, context, may_match=False, status=status)

    def _visit_entry(
        self,
        path: str,
        context: WalkContext,
        *,
        may_match: bool,
        is_subtree: bool = False,
        status: os.stat_result | None = None,
    ) -> None:
        """`may_match` is false if no ignore rule can match. `status` is the entry's `lstat`, if known."""
        if path.rpartition("/")[2] in NEVER_SEARCHED_NAMES:
            return
        absolute_path = self._prefix + path
        system_path = convert_to_system_path(absolute_path)
        result = self._result
        try:
            status = status or os.lstat(system_path)
        except OSError as error:
            if not self._is_hidden(path, False, context, is_subtree):
                self._skip(path, error)
            return
        is_link = is_link_status(status)
        target_status = stat_target(system_path) if is_link and self._options.follow_symlinks else None
        status = target_status or status
        is_directory = stat.S_ISDIR(status.st_mode)
        if may_match and self._is_hidden(path, is_directory, context, is_subtree):
            return
        if is_link and not self._options.follow_symlinks:
            self._links.skip_link(path, result)
            return
        if is_link:
            if not (target_context := self._links.follow_link(path, target_status, context, result)):
                return
            context = target_context
        if is_directory:
            self._pending.append((path, context))
        elif not stat.S_ISREG(status.st_mode):
            return
        elif status.st_mode & stat.S_IROTH or os.access(system_path, os.R_OK):
            result.paths.append(path)
            result.stamps.append(compute_stamp(path, status))
            result.sizes.append(status.st_size)
            if status.st_nlink > 1:
                result.hard_link_stamps[path] = compute_stamp(absolute_path, status)
        else:
            result.skipped[path] = "unreadable: Permission denied"

    def _is_hidden(self, path: str, is_directory: bool, context: WalkContext, is_subtree: bool) -> bool:
        """`is_subtree`: `path` is a subtree that the caller gave, or a directory above one."""
        match = context.rules.find_match(self._prefix + path, is_directory)
        if not match or (is_subtree and self._walks_named_paths and match.kind != SourceKind.JANITOIGNORE):
            return False
        if match.is_overridden:
            self._result.metadata.reincluded[path] = match.rule.describe()
            return False
        self._result.ignored_counts[match.rule.describe()] += 1
        return True

    def _get_context(self, directory: str, *, allow_missing: bool = False) -> WalkContext | None:
        """The context inside `directory`, or None if a walk would not enter it."""
        uncached = []
        while directory and directory not in self._contexts:
            uncached.append(directory)
            directory = directory.rpartition("/")[0]
        context = self._contexts.get(directory)
        if not context and (inherited := self._load_inherited_context()):
            context = self._enter_directory("", inherited, self._find_rule_names(""))
        for path in reversed(uncached):
            if not context or path.rpartition("/")[2] in NEVER_SEARCHED_NAMES:
                return None
            if allow_missing and not os.path.lexists(convert_to_system_path(self._prefix + path)):
                context = None if self._is_hidden(path, True, context, True) else context
            elif inherited := self._probe_directory(path, context):
                context = self._enter_directory(path, inherited, self._find_rule_names(path))
            else:
                return None
        return context

    def _probe_directory(self, path: str, parent_context: WalkContext) -> WalkContext | None:
        """The context that `path` inherits, if a walk would enter it as a directory."""
        if not os.path.isdir(convert_to_system_path(self._prefix + path)):
            return None
        queued_count = len(self._pending)
        self._visit_entry(path, parent_context, may_match=True, is_subtree=True)
        return self._pending.pop()[1] if len(self._pending) > queued_count else None

    def _load_inherited_context(self) -> WalkContext | None:
        try:
            rules, hiding_rule = self.rule_loader.load_inherited_rules()
        except UnreadableRulesError as error:
            self._result.skipped[""] = str(error)
            return None
        if hiding_rule:
            self._result.ignored_counts[hiding_rule.describe()] += 1
            return None
        return WalkContext(rules)

    def _enter_directory(
        self, directory: str, inherited: WalkContext, names: Collection[str]
    ) -> WalkContext | None:
        """The context inside `directory`, which holds these of `RULE_NAMES`. None if it is skipped."""
        context = inherited
        if names:
            absolute_path = self._prefix + (directory and directory + "/")
            try:
                rules = self.rule_loader.enter_directory(inherited.rules, absolute_path, names)
            except UnreadableRulesError as error:
                self._result.skipped[directory] = str(error)
                return None
            context = inherited._replace(rules=rules)
            if ".git" in names:
                self._result.metadata.work_trees[directory] = absolute_path
        self._contexts[directory] = context
        return context

    def _find_rule_names(self, directory: str) -> list[str]:
        base = self._prefix + (directory and directory + "/")
        return [name for name in RULE_NAMES if os.path.lexists(convert_to_system_path(base + name))]

    def _skip(self, path: str, error: OSError) -> None:
        if not path or not isinstance(error, FileNotFoundError | NotADirectoryError):
            self._result.skipped[path] = f"unreadable: {error.strerror}"


def compute_subtrees(changed_paths: Collection[str]) -> set[str]:
    """The fewest subtrees whose walk takes in the changes at `changed_paths`."""
    subtrees = set()
    for path in changed_paths:
        directory, _, name = path.rpartition("/")
        subtrees.add(directory if name in RULE_NAMES else path)
    return remove_nested(subtrees)
