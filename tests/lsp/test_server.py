"""The server as an editor meets it: a process on stdio, and a client that holds it to the protocol."""

import asyncio
from collections import defaultdict

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from tests.cli.workspace import COMMAND, CONFIGURED, CORRECT, MISTAKE, WRONG

pytestmark = pytest.mark.asyncio(loop_scope="module")

EVERYTHING = types.Range(types.Position(0, 0), types.Position(1000, 0))
SECONDS_BEFORE_GIVING_UP = 120


@pytest_lsp.fixture(
    config=ClientServerConfig([*COMMAND, "lsp", "--stdio"]), scope="module", loop_scope="module"
)
async def client(lsp_client: LanguageClient):
    lsp_client.registrations = []
    lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)(
        lambda params: lsp_client.registrations.extend(params.registrations)
    )
    await lsp_client.initialize_session(types.InitializeParams(client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


class Editor:
    def __init__(self, client, root):
        self.client, self.root = client, root
        self.versions = defaultdict(int)

    def uri(self, name):
        return name if name.startswith("untitled:") else (self.root / name).as_uri()

    def identifier(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def type(self, name, text):
        self.versions[name] += 1
        uri, version = self.uri(name), self.versions[name]
        if version == 1:
            item = types.TextDocumentItem(uri, "python", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(version=version, uri=uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, name):
        del self.versions[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identifier(name)))

    async def diagnostics(self, name):
        """The server publishes what is pending before it answers a request."""
        await self.hover(name, 0, 0)
        return list(self.client.diagnostics[self.uri(name)])

    async def hover(self, name, line, character):
        params = types.HoverParams(self.identifier(name), types.Position(line, character))
        hover = await asyncio.wait_for(
            self.client.text_document_hover_async(params), SECONDS_BEFORE_GIVING_UP
        )
        return hover and hover.contents.value

    async def hints(self, name, visible=EVERYTHING):
        params = types.InlayHintParams(self.identifier(name), visible)
        hints = await self.client.text_document_inlay_hint_async(params)
        return [(hint.position.line, hint.position.character, hint.label) for hint in hints]


@pytest.fixture
def editor(client, tmp_path):
    root = tmp_path / "my projèct"
    (root / ".git").mkdir(parents=True)
    editor = Editor(client, root)
    yield editor
    for name in list(editor.versions):
        editor.close(name)
    assert not client.messages


@pytest.mark.parametrize("name", ["model.py", "untitled:Untitled-1"])
async def test_findings_arrive_unasked_for_unsaved_text(editor, name):
    editor.type(name, WRONG)
    while not editor.client.diagnostics.get(editor.uri(name)):
        published = editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        await asyncio.wait_for(published, SECONDS_BEFORE_GIVING_UP)
    (finding,) = editor.client.diagnostics[editor.uri(name)]
    assert (finding.code, finding.source, finding.range.start.line) == ("shape", "typed-nn", 1)
    editor.type(name, CORRECT)
    assert await editor.diagnostics(name) == []


async def test_columns_are_in_utf16_and_only_line_ends_end_lines(editor):
    before = "\t名前 = '😀'; y = "
    editor.type("a.py", f"\ufeffimport torch\r\n\f\r\nif True:  # \u2028\r\n{before}{MISTAKE}\r\n")
    (finding,) = await editor.diagnostics("a.py")
    start = len(before.encode("utf-16-le")) // 2
    assert finding.range == types.Range(types.Position(3, start), types.Position(3, start + len(MISTAKE)))
    assert "Tensor[2, 3]" in await editor.hover("a.py", 3, start)


async def test_a_note_points_at_the_line_that_set_the_size(editor):
    editor.type("a.py", "import torch\nhead = torch.nn.Linear(256, 10)\nhead(torch.zeros(2, 400))\n")
    (finding,) = await editor.diagnostics("a.py")
    places = [(note.location.uri, note.location.range.start.line) for note in finding.related_information]
    assert (editor.uri("a.py"), 1) in places


async def test_hover_gives_the_innermost_shape_or_why_it_was_lost(editor):
    editor.type(
        "a.py", "import torch, kernels\nx = torch.zeros(2, 3)\ny = x.flatten()\nz = kernels.flash(x)\n"
    )
    assert "Tensor[6]" in await editor.hover("a.py", 2, 0)
    assert "Tensor[2, 3]" in await editor.hover("a.py", 2, 4)
    assert "Tensor[6]" in await editor.hover("a.py", 2, 8)
    assert "flash" in await editor.hover("a.py", 3, 14)
    assert await editor.hover("a.py", 0, 2) is None
    assert await editor.hover("a.py", 99, 0) is None


async def test_hover_says_what_a_merged_axis_is_made_of(editor):
    editor.type("a.py", "import torch\nh, w = 2, 3\ny = torch.zeros(h, w).T.flatten()\n")
    assert "dim 0 is (w, h)" in await editor.hover("a.py", 2, 0)


async def test_hover_on_a_function_gives_its_requirements(editor):
    header = "import torch\nfrom jaxtyping import Float\n"
    editor.type("a.py", header + 'def f(x: Float[torch.Tensor, "n"]):\n    return x.view(-1, 4)\n')
    assert "n % 4 == 0" in await editor.hover("a.py", 2, 4)


async def test_inlay_hints_follow_assigned_names_and_results(editor):
    editor.type("a.py", "import torch\ndef f():\n    x = torch.zeros(2, 3)\n    return x.T\n")
    assert await editor.hints("a.py") == [(2, 5, ": Tensor[2, 3]"), (3, 14, "-> Tensor[3, 2]")]
    assert len(await editor.hints("a.py", types.Range(types.Position(3, 0), types.Position(4, 0)))) == 1


async def test_results_move_with_their_lines_while_the_code_does_not_parse(editor):
    text = f"import torch\nx = torch.zeros(7)\n{MISTAKE}\n"
    editor.type("a.py", text)
    await editor.diagnostics("a.py")
    editor.type("a.py", text.replace("\nx =", "\ndef half(\n\nx ="))
    finding, remark = await editor.diagnostics("a.py")
    assert (finding.code, finding.range.start.line) == ("shape", 4)
    assert "cannot parse" in remark.message
    assert await editor.hints("a.py") == [(3, 1, ": Tensor[7]")]
    editor.type("a.py", CORRECT)
    assert await editor.diagnostics("a.py") == []


async def test_a_file_that_never_parsed(editor):
    editor.type("a.py", "def (")
    (remark,) = await editor.diagnostics("a.py")
    assert "cannot parse" in remark.message
    assert await editor.hints("a.py") == []


async def test_importers_follow_buffers_and_the_disk(editor):
    async def fits():
        return not await editor.diagnostics("main.py")

    editor.type("main.py", "import torch\nfrom sizes import N\ntorch.zeros(N).view(2, 3)\n")
    assert await fits()
    (editor.root / "sizes.py").write_text("N = 7\n")
    assert not await fits()
    (editor.root / "sizes.py").write_text("N = 2 * 3\n")
    assert await fits()
    editor.type("sizes.py", "N = 8\n")
    assert not await fits()
    editor.type("sizes.py", "N = 8\ndef (")
    assert not await fits()
    editor.close("sizes.py")
    assert await fits()


async def test_comments_and_settings_count(editor):
    editor.type("a.py", WRONG.rstrip() + "  # type: ignore[shape]\n")
    assert await editor.diagnostics("a.py") == []
    editor.type("a.py", WRONG)
    settings = editor.root / "pyproject.toml"
    settings.write_text('[tool.typed-nn]\nexclude = ["a.py"]\n')
    assert await editor.diagnostics("a.py") == []
    settings.write_text("[tool.typed-nn]\nexcluded = []\n")
    finding, trouble = await editor.diagnostics("a.py")
    assert finding.code == "shape"
    assert 'the nearest is "exclude"' in trouble.message


async def test_closing_clears_the_findings(editor):
    editor.type("a.py", WRONG)
    assert await editor.diagnostics("a.py")
    editor.close("a.py")
    assert await editor.diagnostics("a.py") == []


async def test_a_config_that_appears_changes_or_goes_is_seen(editor):
    config = editor.root / "model.yaml"
    editor.type("train.py", CONFIGURED)
    assert await editor.diagnostics("train.py") == []
    config.write_text("width: 40")
    assert [one.method for one in editor.client.registrations] == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]
    event = types.FileEvent(config.as_uri(), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    published = editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    (found,) = (await asyncio.wait_for(published, SECONDS_BEFORE_GIVING_UP)).diagnostics
    assert "takes 40 features" in found.message
    config.write_text("width: [")
    (notice,) = await editor.diagnostics("train.py")
    assert "model.yaml does not parse" in notice.message
    config.unlink()
    assert await editor.diagnostics("train.py") == []


async def test_a_stub_that_appears_changes_or_goes_is_seen(editor):
    def stub(size):
        return f"\ufeffimport torch\ndef make():\n    return torch.ones({size})\n"

    async def shape():
        return await editor.hover("a.py", 1, 0)

    (editor.root / "shapes").mkdir()
    (editor.root / "pyproject.toml").write_text('[tool.typed-nn]\nstubs = ["shapes"]')
    (editor.root / "helper.py").write_text("from fused_ops import make\nmade = make()")
    editor.type("a.py", "import fused_ops, helper, torch\nx = helper.made.view(-1, 2)\n")
    assert await shape() is None
    file = editor.root / "shapes/fused_ops.pyi"
    file.write_text(stub(6))
    assert "Tensor[3, 2]" in await shape()
    file.write_text(stub(77))
    assert [one.code for one in await editor.diagnostics("a.py")] == ["shape"]
    editor.type("shapes/fused_ops.pyi", stub(8))
    assert "Tensor[4, 2]" in await shape()
    editor.type("shapes/fused_ops.pyi", stub(10))
    assert "Tensor[5, 2]" in await shape()
    editor.close("shapes/fused_ops.pyi")
    assert [one.code for one in await editor.diagnostics("a.py")] == ["shape"]
    file.write_text("from torch import (")
    (trouble,) = await editor.diagnostics("a.py")
    assert trouble.message.startswith("the stub fused_ops.pyi cannot be read")
    file.unlink()
    assert await editor.diagnostics("a.py") == []


async def test_markdown_keeps_a_name_as_it_is(editor):
    (editor.root / "__init__.py").write_text("import kernels, torch\nx = kernels.flash(torch.ones(2))")
    editor.type("a.py", "import torch\nfrom . import x\ny = torch.relu(x)\n")
    assert r"(\_\_init\_\_.py:2)" in await editor.hover("a.py", 2, 10)


async def test_a_run_of_the_settings_gives_shapes_to_the_files_that_it_goes_through(editor):
    (editor.root / "pyproject.toml").write_text('[tool.typed-nn]\nruns = ["train.py 5"]')
    (editor.root / "train.py").write_text("import sys, model\nmodel.make(int(sys.argv[1]))")
    editor.type("model.py", "import torch\ndef make(n):\n    x = torch.ones(n, 2)\n")
    assert "Tensor[5, 2]" in await editor.hover("model.py", 2, 4)
