"""The settings that decide which files a walk lists."""

from typing import NamedTuple

lazy from lsp_server.protocol.settings import Settings


class WalkOptions(NamedTuple):
    """Each field is the setting of the same name."""

    follow_symlinks: bool = False
    use_ignore_files: bool = True
    use_global_ignore_files: bool = True
    use_parent_ignore_files: bool = True
    ignore_globs: tuple[str, ...] = ()

    @classmethod
    def from_settings(cls, settings: Settings) -> WalkOptions:
        return cls._make(getattr(settings, name) for name in cls._fields)

    def lift_ignore_rules(self) -> WalkOptions:
        """The options for `noIgnore`, under which only `.janitoignore` applies."""
        return self._replace(use_ignore_files=False, ignore_globs=())
