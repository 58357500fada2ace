"""Pastes the tutorial's `sh` blocks into one shell. A `text` block is what the block before it prints."""

import re
import subprocess

import pytest
from conftest import BINARY, PATIENCE_SECONDS, PROJECT
from serving import JOBS, Server

PAGES = ["tutorial.md", "tutorial.ja.md"]
STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
TIME = re.compile(r"\d\d:\d\d:\d\d|(?:\d+ min )?\d[\d.,]* m?s\b")


def read(page):
    return (PROJECT / "docs" / page).read_text()


def without_times(text):
    """Also without padding, which follows the widths of the times."""
    return "\n".join(" ".join(line.split()) for line in TIME.sub("TIME", text).splitlines())


def shows(shown, printed):
    pattern = ".*".join(map(re.escape, without_times(shown).split("...")))
    return re.fullmatch(pattern, without_times(printed), re.DOTALL)


def paste(blocks, rowcall):
    """Gives each block's output and exit status. A NUL ends each of those."""
    script = "".join(f"{block}printf '\\0%s\\0' $?\n" for block in blocks)
    shell = subprocess.run(
        ["bash", "-c", script],
        cwd=rowcall.folder,
        env=rowcall.env | {"PATH": f"{BINARY.parent}:{rowcall.env['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
    )
    parts = shell.stdout.split("\0")[:-1]
    return list(zip(parts[::2], map(int, parts[1::2]), strict=True))


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_print_what_the_page_shows(rowcall, page):
    *steps, last = STEP.findall(read(page))
    results = paste([commands for commands, _ in steps], rowcall)
    for (commands, shown), (printed, status) in zip(steps, results, strict=True):
        assert shows(shown, printed), f"{commands}\nprinted\n{printed}\nand not\n{shown}"
        assert status == (1 if "FAILED" in shown else 0), commands

    # The page's own port may be taken, so this server gets a free one.
    assert last == ("rowcall serve\n", "")
    port = re.search(r"<http://127\.0\.0\.1:(\d+)>", read(page))[1]
    assert f"{port} by default" in rowcall("serve", "--help").stdout
    server = Server(rowcall, "--home", rowcall.folder / "bakery/.rowcall", token=None)
    server.token = server.announced["token"]
    assert "Rowcall" in server.request("GET", "/").text
    assert [run["run_name"] for run in server.get(f"{JOBS}/runs/list")["runs"]] == [
        "labels",
        "label.py",
        "labels",
        "packing",
    ]
    server.stop()

    assert "0 warnings" in rowcall("validate", "bakery", "--strict").stdout


def test_both_languages_have_the_same_steps():
    english, japanese = (STEP.findall(read(page)) for page in PAGES)
    assert english == japanese


@pytest.mark.parametrize("page", PAGES)
def test_words_in_bold_are_those_of_the_web_ui(page):
    phrases = "".join(file.read_text() for file in (PROJECT / "web/src").glob("*/words.ts"))
    labels = re.findall(r"\*\*(.+?)\*\*", read(page))
    assert labels and [label for label in labels if f'"{label}"' not in phrases] == []
