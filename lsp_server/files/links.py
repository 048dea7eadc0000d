"""Decides whether a walk follows a symbolic link."""

import os
import stat
from collections import Counter
from typing import NamedTuple

from lsp_server.files.ignore import IgnoreRules, RuleLoader, UnreadableRulesError
from lsp_server.files.stamps import NO_STAMP, compute_target_stamp
from lsp_server.files.walk_result import WalkResult
from lsp_server.protocol.limits import MAX_LINKS_PER_DIRECTORY
from lsp_server.protocol.uris import resolve_path

# The "name surrogate" bit of a Windows reparse tag, which symbolic links and junctions have.
_NAME_SURROGATE = 0x20000000


class WalkContext(NamedTuple):
    """What a directory inherits from its parent, or passes on to its entries."""

    rules: IgnoreRules
    # For each link on the way here: the real paths, with a final slash, of its directory and of its target.
    link_parents: tuple[str, ...] = ()
    link_targets: tuple[str, ...] = ()


class LinkResolver:
    """It serves one walk, and records each verdict in that walk's result."""

    def __init__(self, root_prefix: str, rule_loader: RuleLoader) -> None:
        """`root_prefix` is the root's real path, with forward slashes and a final one."""
        self._prefix, self._rule_loader = root_prefix, rule_loader
        self._nested_link_counts: Counter[str] = Counter()

    def skip_link(self, path: str, result: WalkResult) -> None:
        """For a walk that follows no link. A target inside the root is listed under its own path."""
        if not (_resolve_link(self._prefix + path) + "/").startswith(self._prefix):
            result.skipped[path] = "a link that leads out of the root"

    def follow_link(
        self, path: str, target_status: os.stat_result | None, context: WalkContext, result: WalkResult
    ) -> WalkContext | None:
        """The context that the target of the link at `path` inherits, or None if it is not followed."""
        link = self._prefix + path
        result.symlink_stamps[path] = compute_target_stamp(link, target_status) if target_status else NO_STAMP
        if not target_status:
            return None
        target, is_directory = _resolve_link(link), stat.S_ISDIR(target_status.st_mode)
        try:
            rules = self._rule_loader.enter_link(context.rules, link, target, is_directory)
        except UnreadableRulesError as error:
            result.skipped[path] = str(error)
            return None
        if rules is None:
            return None
        link_parents = (*context.link_parents, _resolve_link(link.rpartition("/")[0] + "/") + "/")
        if is_directory and any(parent.startswith(target + "/") for parent in link_parents):
            # The files of the cycle are listed already, but a target above them holds others too.
            if not any((target + "/").startswith(top) for top in (self._prefix, *context.link_targets)):
                result.skipped[path] = "a link to a directory that contains it"
            return None
        if is_directory and context.link_parents:
            # Nested links can reach one directory by exponentially many paths.
            self._nested_link_counts[target] += 1
            if self._nested_link_counts[target] > MAX_LINKS_PER_DIRECTORY:
                result.skipped[path] = (
                    f"its target is listed under {MAX_LINKS_PER_DIRECTORY} other nested links"
                )
                return None
        result.metadata.links[path] = target
        return WalkContext(rules, link_parents, (*context.link_targets, target + "/"))


def is_link_status(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or bool(getattr(status, "st_reparse_tag", 0) & _NAME_SURROGATE)


def stat_target(path: str) -> os.stat_result | None:
    """None if the link at `path` is dangling or is part of a loop."""
    try:
        return os.stat(path)
    except OSError:
        return None


def _resolve_link(path: str) -> str:
    """The real path, with forward slashes and no final one."""
    return resolve_path(path).replace(os.sep, "/").removesuffix("/")
