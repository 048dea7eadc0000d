"""The user's settings. Each is defined once, for LSP, the command line and the check of the docs."""

from typing import Annotated, Literal

import msgspec

from lsp_server.protocol.options import define_option

type Strings = tuple[str, ...]


class Settings(msgspec.Struct, frozen=True, rename="camel", cache_hash=True):
    """The flag of a boolean setting gives the opposite of its default."""

    index: Annotated[
        bool, define_option("Keep an index. Without one, write nothing and scan.", "--no-index")
    ] = True
    index_location: Annotated[
        Literal["workspace", "cache"], define_option("Where the index is stored.", "--index-location")
    ] = "workspace"
    symbols: Annotated[bool, define_option("Keep a symbol table.", "--no-symbols")] = True
    symbols_exclude: Annotated[
        Strings, define_option("Languages to exclude from symbol searches.", "--symbols-exclude")
    ] = ()
    navigation: Annotated[
        Strings, define_option("Languages for which to serve definitions, references and outlines, or `*`.")
    ] = ()

    exclude: Annotated[Strings, define_option("Exclude the files that match these globs.", "--exclude")] = ()
    ignore_globs: Annotated[Strings, define_option("As `exclude`, but `noIgnore` lifts them.")] = ()
    use_ignore_files: Annotated[bool, define_option("Apply .gitignore, .ignore and .rgignore.")] = True
    use_global_ignore_files: Annotated[
        bool, define_option("Apply git's global excludes file.", "--no-ignore-global")
    ] = True
    use_parent_ignore_files: Annotated[
        bool, define_option("Apply the ignore files of directories above the root.", "--no-ignore-parent")
    ] = True
    follow_symlinks: Annotated[bool, define_option("Follow symbolic links.", "-L", "--follow")] = False
    # The index stores file offsets in 32 bits.
    max_file_size: Annotated[
        int, define_option("Skip files larger than this many bytes.", "--max-file-size", gt=0, le=2**31)
    ] = 128 * 2**20
    encoding: Annotated[
        str, define_option("The encoding of files with no byte-order mark.", "-E", "--encoding")
    ] = "utf-8"
