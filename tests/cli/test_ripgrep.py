"""Each flag that ripgrep has too gives ripgrep's output and exit status, with and without the server."""

import contextlib
import re
import shlex

import pytest

from tests.cli.runner import DaemonSandbox, run_bytes
from tests.trees import run_git, write_files

# No content has ": " or "- ", so that the space after our prefix can be removed before the comparison.
FILES = {
    ".gitignore": "build/\n",
    ".hidden": "cat\n",
    "a.py": "cat = Cat()\ndog\nconcat cat cat\n\none\ntwo\nthree\nfour\nfive\ncat\n",
    "binary.dat": b"\0\0\0\0\ncat\n",
    "build/out.txt": "cat\n",
    "docs/Guide.MD": "größe cat 😀 cat\nend",
    "lib/b.rs": "fn cat() {\n    dog\n}\nfn bird() {\n}\n",
    "lib/deep/c.json": '["cat"]\n',
    "lib/deep/none.yaml": "bird\n",
    "with space.txt": "a.b\naxb\ncat\n",
    "../patterns": "dog\r\nbird\n",
    "../empty": "",
    "../linked/d.txt": "cat\n",
}
# Our defaults, as ripgrep's flags.
RIPGREP = ["rg", "--no-config", "--sort=path", "--hidden", "--glob=!.git", "--glob=!.janito", "-HnFi"]

CASES = [
    *("cat", "absent", "-s Cat", "-S cat", "-S Cat", "-w cat", "a.b", "-e dog -e bird", "--regexp dog"),
    *(
        "cat lib",
        "cat a.py lib/deep",
        "cat build",
        "-u cat",
        "--no-ignore cat",
        "-m1 cat",
        "--max-count 2 cat",
    ),
    *(
        "-A1 cat",
        "--after-context 2 dog",
        "-B1 cat",
        "--before-context=3 cat a.py",
        "-C1 cat",
        "-C3 cat a.py",
    ),
    *("-A2 -B1 dog", "-C2 -A0 dog", "-A0 -C2 dog", "-C0 cat"),
    *("-o cat", "--only-matching -w cat", "-o --column cat", "-oN cat", "-oIN cat", "-o -A1 dog"),
    *(
        "-v cat",
        "--invert-match cat a.py",
        "-vc cat",
        "-vl cat",
        "-v -C1 o a.py",
        "-v -m1 cat",
        "-vo cat a.py",
    ),
    *("-x cat", "--line-regexp -e dog -e two", "-xv cat a.py"),
    *("-q cat", "--quiet absent", "-q cat missing a.py"),
    *("-0 cat", "--null -l cat", "-0c cat", "-0 --files", "-0 --heading cat", "-0 -C1 dog"),
    *("-t py cat", "--type rust --type json cat", "-T py cat", "--type-not yaml bird", "-tyaml --files"),
    *("-f ../patterns", "--file ../patterns -e two a.py", "-f ../empty"),
    *("-L cat", "--follow -l cat", "-a -l cat", "--text cat binary.dat"),
    *("-d1 cat", "--max-depth 2 cat", "-d1 cat lib", "-d0 cat a.py lib"),
    *("-g *.py cat", "--glob !lib cat", "--iglob *.md cat", "--iglob !*.PY cat", "-g lib/deep/* cat"),
    *("--files", "--files -g *.rs", "--files -d1 lib", "--files-without-match cat"),
    *("--files-without-match cat a.py", "-l cat", "--files-with-matches dog", "-l absent"),
    *("-c cat", "--count absent", "--count-matches cat", "-co cat", "-cI cat", "-c -m1 cat"),
    *(
        "--heading cat",
        "--heading -C1 cat",
        "--heading -N cat",
        "--heading -I cat",
        "--heading --no-heading cat",
    ),
    *("--column cat", "--column -C1 dog", "--column -v cat a.py", "--vimgrep cat", "--vimgrep -o cat"),
    *("-n cat", "-N cat", "-N -n cat", "--no-line-number -C1 dog", "--line-number dog"),
    *("-H cat", "-I cat", "-I -H cat", "--no-filename -N cat", "--with-filename dog"),
    *(
        "--hidden cat",
        "--no-config cat",
        "--sort path cat",
        "cat missing a.py",
        "cat missing",
        "cat link",
        "cat a.py link/d.txt",
    ),
]
REGEX_CASES = [
    *(r"-P 'c(?=at\()'", r"--pcre2 -o '\bd\w+'", r"-P -c '^$'"),
    *(r"-P -U '\{\s+dog'", r"-P --multiline '\{\s+\}'", r"-P -U -l 'dog\s+\}'", r"-P -U -o 'dog\s+concat'"),
    *(r"-P -U --vimgrep 'dog\s+concat'", r"-P -U -C1 'two\s+three'", r"-P -U --count-matches 'two\s+three'"),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory, own_home):
    root = tmp_path_factory.mktemp("ripgrep").resolve() / "project"
    write_files(root, FILES)
    (root / "link").symlink_to("../linked")
    run_git(root, "init")
    return root


@pytest.fixture(scope="module")
def server(project):
    with contextlib.closing(DaemonSandbox()) as sandbox:
        sandbox.start_server(project)
        yield sandbox


def run_ripgrep(directory, *arguments, stdin=None):
    # Without a path, ripgrep would read the pipe.
    command = RIPGREP if stdin else ["sh", "-c", '"$@" < /dev/null', "sh", *RIPGREP]
    return run_bytes(directory, *arguments, command=command, stdin=stdin)[:2]


def remove_prefix_space(output):
    return re.sub(rb"(?<=[:\0-]) ", b"", output)


def check_against_ripgrep(server, directory, arguments, ripgrep_flags=()):
    forwarded = run_bytes(directory, *arguments, env=server.env)
    output = forwarded[1] if "--column" in arguments else remove_prefix_space(forwarded[1])
    assert (forwarded[0], output) == run_ripgrep(directory, *ripgrep_flags, *arguments)
    assert forwarded == run_bytes(directory, *arguments)


@pytest.mark.parametrize("arguments", CASES)
def test_flags(project, server, arguments):
    check_against_ripgrep(server, project, shlex.split(arguments))


@pytest.mark.parametrize("arguments", REGEX_CASES)
def test_regex_flags(project, server, arguments):
    check_against_ripgrep(server, project, shlex.split(arguments), ["--no-fixed-strings"])


@pytest.mark.parametrize(
    "arguments", ["cat", "-l cat deep", "cat ../a.py", "-g deep/* cat", "-g /b.rs cat", "-d1 cat", "--files"]
)
def test_a_subdirectory(project, server, arguments):
    check_against_ripgrep(server, project / "lib", arguments.split())


@pytest.mark.parametrize("arguments", ["cat -", "-c cat -", "-v -A1 cat -", "-l cat a.py -", "-f - a.py"])
def test_standard_input(project, server, arguments):
    exit_status, output, _ = run_bytes(project, *arguments.split(), env=server.env, stdin=b"dog\ncat\n")
    assert (exit_status, remove_prefix_space(output)) == run_ripgrep(
        project, *arguments.split(), stdin=b"dog\ncat\n"
    )


def test_statistics(project, server):
    ours = run_bytes(project, "--stats", "-l", "cat", "lib", "docs", env=server.env)[1].splitlines()
    theirs = run_ripgrep(project, "--stats", "-l", "cat", "lib", "docs")[1].splitlines()
    assert sorted(ours[:-1]) == sorted(theirs[:8])
    assert re.fullmatch(rb"[\d.]+ seconds total", ours[-1])


def test_type_list(project):
    ours, theirs = run_bytes(project, "--type-list")[1], run_ripgrep(project, "--type-list")[1]
    assert {b"go: *.go", b"rust: *.rs"} <= set(ours.splitlines()) & set(theirs.splitlines())


def test_the_commands_were_forwarded(project, server):
    served_count = server.get_server_status(project)["servedCommands"]
    for directory, arguments in [(project, "-L cat"), (project, "-u cat"), (project / "lib", "--files")]:
        assert server.run_lines(directory, *arguments.split())[0] == 0
    assert server.get_server_status(project)["servedCommands"] == served_count + 3
