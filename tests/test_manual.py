"""Holds the manual's links and reference pages against the tree and the built command."""

import json
import re

import pytest
from conftest import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "examples/README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """Each local link, as its file and anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def table_rows(page, header):
    """The cells of every table whose first column has that header."""
    tables = re.findall(rf"^\| {header} \|.*\n\|---.*\n((?:\|.*\n)+)", prose(PROJECT / "docs" / page), re.MULTILINE)
    return [row.strip("| ").split(" | ") for table in tables for row in table.splitlines()]


def code_in(cell):
    return re.findall(r"`([^`]+)`", cell)


def flags_by_command(rowcall, *words):
    text = rowcall(*words, "--help").stdout
    listing = text.partition("\nSUBCOMMANDS:\n")[2].partition("\n\n")[0]
    found = {}
    for name in re.findall(r"^  (\S+)", listing, re.MULTILINE):
        found |= flags_by_command(rowcall, *words, name)
    if not listing or not words:
        options = re.findall(r"^ {2,10}(?:(-\w), +)?(--[\w-]+)", text, re.MULTILINE)
        found[" ".join(words) or "rowcall"] = {flag for spellings in options for flag in spellings if flag}
    return found


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {})
        for part in schema.values():
            yield from keys_in(part)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links_lead_somewhere(page):
    broken = [(file, name) for file, name in links(page) if not file.exists() or (name and name not in anchors(file))]
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert set(others) - {file for file, _ in links(readme)} == set()


def test_the_page_of_commands_has_exactly_the_commands_and_flags_of_help(rowcall):
    usages = [usage for cells in table_rows("commands.md", "Command") for usage in code_in(cells[0])]
    documented = {re.match(r"[a-z -]+", usage)[0].strip(): set() for usage in ["rowcall", *usages]}
    for flags, commands, _ in table_rows("commands.md", "Flag"):
        for command in documented if commands == "All" else code_in(commands):
            documented[command] |= {flag.split()[0] for flag in code_in(flags)}
    assert documented == flags_by_command(rowcall)


def test_every_command_has_help_with_examples(rowcall):
    commands = flags_by_command(rowcall).keys() - {"rowcall"}
    helps = {command: rowcall(*command.split(), "--help").stdout.partition("Examples:\n")[2] for command in commands}
    assert helps and [command for command, examples in helps.items() if f"rowcall {command}" not in examples] == []


def test_the_page_of_settings_has_exactly_the_keys_of_the_schema():
    schema = json.loads((PROJECT / "schemas/rowcall.schema.json").read_text())
    paths = [path for cells in table_rows("settings.md", "Key") for path in code_in(cells[0])]
    for page in ("locations.md", "databases.md"):
        paths += [key for cells in table_rows(page, "Setting") for key in code_in(cells[0])]
    paths += ["scope.key"]
    assert {key for path in paths for key in path.split(".") if key.islower()} == set(keys_in(schema))


def test_the_page_of_settings_has_each_of_our_variables():
    sources = [
        file
        for folder in ("src", "python", "tests", "tools", "bench", "web/tests")
        for file in (PROJECT / folder).rglob("*")
        if file.suffix in (".cc", ".py", ".ts")
    ]
    # A variable is read by its quoted name, or in TypeScript as a member of `env`.
    used = {name for file in sources for name in re.findall(r'(?:"|env\.)(ROWCALL_\w+)', file.read_text())}
    documented = {name for cells in table_rows("settings.md", "Variable") for name in code_in(cells[0])}
    assert used and used - documented == set()
