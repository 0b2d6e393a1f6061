"""The README and the manual are true: their commands run, their settings load and their links lead somewhere.

A fenced block with `title="name"` is a file that the page's commands can use. A block titled "on AWS" or
"with your server" is only parsed, as is a `console` transcript. One titled "exits with 1" must do so.
A block titled "prints" has parts of the last command's output, and one titled "PATH holds" the JSON in that file.
"""

import json
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import duckdb
import pytest
import yaml
from markdown_it import MarkdownIt

from bytesaw import settings
from bytesaw.cli import cli
from bytesaw.flat import layout
from bytesaw.samples import claims, enrollment, remittance
from bytesaw.x12.guides import catalog
from tests.delivery.servers import PASSWORD, serving
from tests.support import DATA, bytesaw

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))
ELSEWHERE = ("on AWS", "with your server")
SETTINGS_KEYS = {"routes", "webhooks", "profiles", "partnerships", "guides", "event_source"}
SAMPLES = {
    "orders.csv": "Order_ID,SKU\nA17,007\nB22,104\nA17,031\n",
    "in.txt": "HDR1\nDTLa\nDTLb\nSUM002\n",
}

each_page = pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)


@dataclass
class Block:
    language: str
    title: str
    text: str

    @property
    def is_file(self):
        return bool(re.fullmatch(r"[\w./-]+\.\w+", self.title))

    def commands(self):
        if self.language not in ("sh", "console"):
            return []
        lines = self.text.replace("\\\n", " ").splitlines()
        if self.language == "console":
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        return [words for line in lines if re.search(r"\b(bytesaw|make)\b", line) for words in commands_in(line)]


def commands_in(line):
    """The words of each command on a shell line, without the variables that are set for it."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands = [[]]
    for word in lexer:
        if word in ("|", "||", "&", "&&", ";"):
            commands.append([])
        elif commands[-1] or not re.match(r"\w+=", word):
            commands[-1].append(word)
    return [words for words in commands if words]


def arguments_of(words):
    return list(takewhile(lambda word: word not in (">", ">>", "<"), words[1:]))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def blocks(page):
    fences = [token for token in tokens(page) if token.type == "fence"]
    return [Block(f.info.partition(" ")[0], "".join(re.findall(r'title="(.*?)"', f.info)), f.content) for f in fences]


def anchors(page):
    found = tokens(page)
    headings = [found[index + 1].content for index, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def save(block):
    Path(block.title).parent.mkdir(parents=True, exist_ok=True)
    Path(block.title).write_text(block.text, encoding="utf-8")


def parse(arguments):
    """Raises unless the command exists and takes these arguments. Runs nothing."""
    command, context = cli, click.Context(cli, **cli.context_settings)
    while isinstance(command, click.Group) and arguments and not arguments[0].startswith("-"):
        name, *arguments = arguments
        command = command.get_command(context, name)
        assert command, f"There is no command `{name}`."
    try:
        command.make_context(command.name, list(arguments), parent=context)
    except click.exceptions.Exit as done:  # --help or --version
        assert done.exit_code == 0


def needs_a_server(arguments):
    text = " ".join(arguments)
    config = Path(arguments[arguments.index("--config") + 1] if "--config" in arguments else "bytesaw.yaml")
    if {"run", "replay"} & set(arguments[:2]) and config.exists():
        text += str(yaml.safe_load(config.read_bytes()))
    return "://" in text or "--stack" in text


def command_paths(command=cli, path=()):
    yield path
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from command_paths(command.get_command(context, name), (*path, name))


@pytest.fixture
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "inventory.edi", tmp_path)
    for sample in (claims, enrollment, remittance):
        Path(f"{sample.__name__}.edi").write_bytes(b"".join(sample(2000)))
    for name, text in SAMPLES.items():
        Path(name).write_text(text)
    records = blocks(ROOT / "docs/mainframe.md")[0].text.splitlines()
    Path("orders.dat").write_bytes("".join(record.ljust(20) for record in records).encode("cp037"))


@pytest.fixture
def page_blocks(page, samples):
    """The page's blocks, with the first version of each of its files saved."""
    found = blocks(page)
    for block in reversed(found):
        if block.is_file:
            save(block)
    return found


def follow(page_blocks):
    """Does what a page says, and checks the results that it shows."""
    ran = None
    for block in page_blocks:
        if block.is_file:
            save(block)
        elif block.title == "prints":
            assert [line for line in block.text.splitlines() if line not in ran.out + ran.err] == []
        elif block.title.endswith(" holds"):
            assert json.loads(Path(block.title.removesuffix(" holds")).read_bytes()) == json.loads(block.text)
        for words in block.commands():
            if Path(words[0]).name != "bytesaw":
                continue
            arguments, typed = arguments_of(words), shlex.join(words)
            if block.language == "console" or block.title in ELSEWHERE or arguments[:1] == ["serve"]:
                parse(arguments)
                continue
            assert not needs_a_server(arguments), f"{typed} needs a server. Give its block a title from {ELSEWHERE}."
            ran = bytesaw(*arguments)
            assert ran.status == (1 if block.title == "exits with 1" else 0), f"{typed}\n{ran.err}"
            if ">" in words:
                Path(words[words.index(">") + 1]).write_text(ran.out, encoding="utf-8")


@each_page
def test_commands_work_as_typed(page_blocks):
    follow(page_blocks)


@pytest.mark.parametrize("page", [ROOT / "docs/damaged-claims.md"], ids=["damaged-claims.md"])
def test_the_claims_that_are_loaded_are_those_that_the_999_accepts(page_blocks):
    follow(page_blocks)
    with duckdb.connect() as database:
        database.execute(Path("837p.sql").read_text(encoding="utf-8"))
        database.execute(next(block.text for block in page_blocks if block.language == "sql"))
        assert database.execute("FROM claims").fetchall() == [("A1", Decimal("125.5"))]
    answer = Path("out/monday.edi.pieces/ack-000001.edi").read_text()
    assert re.findall(r"IK5\*\w|CTX\*CLM01:\w+", answer) == ["IK5*A", "CTX*CLM01:B2", "IK5*R"]


@each_page
def test_settings_guides_and_layouts_load(page_blocks):
    for block in page_blocks:
        if block.language != "yaml":
            continue
        keys, name = yaml.safe_load(block.text), block.title or "the block"
        if "transaction_set" in keys:
            assert catalog.parse(block.text, name)
        elif "columns" in keys:
            layout.parse(block.text, name)
        elif name.endswith("bytesaw.yaml") or any(key in keys for key in SETTINGS_KEYS):
            Path("block.yaml").write_text(block.text, encoding="utf-8")
            settings.load(Path("block.yaml"))
            settings.load_webhooks(Path("block.yaml"))


def test_the_example_settings_load():
    assert settings.load(ROOT / "examples/bytesaw.yaml").routes


@each_page
def test_make_targets_exist(page):
    targets = set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    commands = [words for block in blocks(page) for words in block.commands()]
    commands += [token.content.split() for token in inline(page) if token.type == "code_inline"]
    named = {word for words in commands if words[:1] == ["make"] for word in arguments_of(words)}
    assert {word for word in named if re.fullmatch(r"\w[\w-]*", word)} <= targets


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *MANUAL], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for token in inline(page):
        link = token.attrGet("href") or token.attrGet("src")
        if link and not (url := urlsplit(link)).scheme:
            target = page.parent / unquote(url.path) if url.path else page
            if not target.exists() or (url.fragment and target.suffix == ".md" and url.fragment not in anchors(target)):
                broken.append(link)
    assert not broken


def test_the_readme_lists_every_page():
    rows = "".join(line for line in README.read_text(encoding="utf-8").splitlines() if line.startswith("|"))
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in rows] == []


@pytest.mark.parametrize("path", list(command_paths()), ids=lambda path: " ".join(("bytesaw", *path)))
def test_help_has_an_example_that_parses(path, samples):
    Path("bytesaw.yaml").write_text("version: 1\n")
    example = re.search(r"Example: (bytesaw .*?)(?:\n\n|\Z)", bytesaw(*path, "--help").out, re.DOTALL)
    assert example
    arguments = arguments_of(commands_in(re.sub(r"(?<=\w-)\n +", "", example[1]))[0])
    assert tuple(arguments[: len(path)]) == path
    parse(arguments)


@pytest.mark.parametrize("page", [ROOT / "docs/mainframe.md"], ids=["mainframe.md"])
def test_the_mainframes_orders_reach_the_server_every_day(page_blocks, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", PASSWORD)
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    command = next(block for block in page_blocks if block.title == "with your server").commands()[0]
    monday, config, source = Path("orders.dat").read_bytes(), Path("bytesaw.yaml"), Path("inbox/orders.dat")
    source.parent.mkdir()
    with serving(tmp_path / "server") as server:
        Path(".ssh").mkdir()
        Path(".ssh/known_hosts").write_text(f"[127.0.0.1]:{server.port} {server.host_key}\n")
        config.write_text(re.sub(r"sftp://\S+", server.url("/orders"), config.read_text()))
        for day, content in enumerate([monday, monday[:80]], 1):  # On Tuesday, A17 returns alone.
            source.write_bytes(content)
            os.utime(source, (day * 86400, day * 86400))
            ran = bytesaw(*arguments_of(command))
            assert ran.status == 0, ran.err
        arrived = sorted(re.sub(r"^[0-9a-f]+", "RUN", name) for name in server.files("orders"))
    assert arrived == ["RUN-A17.json", "RUN-A17.json", "RUN-B22.json", "RUN.done", "RUN.done"]
