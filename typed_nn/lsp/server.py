"""Route the editor's messages."""

from __future__ import annotations

import asyncio
import gc
import os
from urllib.parse import quote

from lsprotocol import types
from pygls.exceptions import FeatureNotificationError
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from typed_nn.installation import product_version
from typed_nn.lsp.features import Features
from typed_nn.lsp.session import Session

# Long enough to read the edits that piled up during the last check, which are then checked as one.
_SECONDS_TO_GATHER_EDITS = 0.002
_IDLE_SECONDS_BEFORE_COLLECTING = 2
_WATCHED = "**/*.{py,pyi,json,yaml,yml,toml,ini,cfg}"


class ShapeServer(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, because pygls applies a partial change as if a form feed ended a line.
        super().__init__("typed-nn", product_version(), types.TextDocumentSyncKind.Full)
        self.was_shut_down = False
        self._session = Session()
        self._uris: dict[str, str] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._collector: asyncio.TimerHandle | None = None
        for method, handler in (
            (types.INITIALIZED, ShapeServer._watch_files),
            (types.SHUTDOWN, ShapeServer._shut_down),
            (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, ShapeServer._saved),
            (types.TEXT_DOCUMENT_DID_OPEN, ShapeServer._edited),
            (types.TEXT_DOCUMENT_DID_CHANGE, ShapeServer._edited),
            (types.TEXT_DOCUMENT_DID_SAVE, ShapeServer._saved),
            (types.TEXT_DOCUMENT_DID_CLOSE, ShapeServer._closed),
            (types.TEXT_DOCUMENT_HOVER, ShapeServer._hover),
            (types.TEXT_DOCUMENT_INLAY_HINT, ShapeServer._inlay_hints),
        ):
            self.feature(method)(lambda params, handler=handler: handler(self, params))

    def _watch_files(self, params: types.InitializedParams) -> None:
        """The editor sends no edits of configs, nor of files that another program changes."""
        workspace = self.client_capabilities.workspace
        watching = workspace.did_change_watched_files if workspace else None
        if watching and watching.dynamic_registration:
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
            registration = types.Registration("configs", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.client_register_capability(types.RegistrationParams([registration]))

    def _shut_down(self, params: None) -> None:
        self.was_shut_down = True
        if self._timer:
            self._timer.cancel()

    def _edited(self, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        path = self._path_of(uri)
        self._uris[path] = uri
        self._session.edit(path, self.workspace.get_text_document(uri).source)
        self._refresh_soon()

    def _saved(self, params: types.DidSaveTextDocumentParams | types.DidChangeWatchedFilesParams) -> None:
        self._refresh_soon()

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        path = self._path_of(uri)
        self._uris.pop(path, None)
        self._session.edit(path, None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        self._refresh_soon()

    def _hover(self, params: types.HoverParams) -> types.Hover | None:
        features = self._current_features(params.text_document.uri)
        return features.hover(params.position) if features else None

    def _inlay_hints(self, params: types.InlayHintParams) -> list[types.InlayHint]:
        features = self._current_features(params.text_document.uri)
        return list(features.inlay_hints(params.range)) if features else []

    def _current_features(self, uri: str) -> Features | None:
        path = self._path_of(uri)
        self._session.observe(path)
        self._refresh()
        return self._features(path) if path in self._session.views else None

    def _features(self, path: str) -> Features:
        view, documents = self._session.views[path], self._session.documents()
        return Features(self._uris[path], view, documents, self.workspace.position_codec, self._markup())

    def _markup(self) -> types.MarkupKind:
        """The editor lists its formats by preference. Plain text is the one that every editor can show."""
        features = self.client_capabilities.text_document
        formats = features.hover.content_format if features and features.hover else None
        return formats[0] if formats else types.MarkupKind.PlainText

    def _refresh_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_SECONDS_TO_GATHER_EDITS, self._refresh_or_tell)

    def _refresh_or_tell(self) -> None:
        try:
            self._refresh()
        except Exception as error:
            # Nobody waits on a timer, so without this the findings would just stop.
            self.report_server_error(error, FeatureNotificationError)
            raise

    def _refresh(self) -> None:
        renewed = self._session.refresh()
        for path in renewed:
            uri = self._uris[path]
            diagnostics = list(self._features(path).diagnostics())
            version = self.workspace.get_text_document(uri).version
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))
        if renewed:
            self._collect_when_idle()

    def _collect_when_idle(self) -> None:
        """What earlier checks imported is freed only by a full collection, which no edit should wait for."""
        if self._collector:
            self._collector.cancel()
        self._collector = asyncio.get_running_loop().call_later(_IDLE_SECONDS_BEFORE_COLLECTING, gc.collect)

    def _path_of(self, uri: str) -> str:
        """A buffer that was never saved counts as a file in the workspace's root."""
        unsaved = os.path.join(self.workspace.root_path or "", f"{quote(uri, safe='')}.py")
        return os.path.abspath(to_fs_path(uri) or unsaved)
