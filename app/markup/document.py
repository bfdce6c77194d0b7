"""A YAML parser that records positions and keeps every scalar as text.

The settings classes decide what is a number, so `0110`, `on` and `1e-3` are not coerced.
"""

import math
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ..common.errors import InputError, KeyPath
from .diagnostics import Diagnostic, FileError, read_utf8_file
from .yaml_diagnostics import (
    QUOTING_ADVICE,
    YamlIssue,
    explain_syntax_error,
    find_list_issue,
    find_scalar_issue,
    get_mark_index,
)

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_ALIAS_EXPANSION_RATIO = 4  # with its aliases expanded, a file may be this many times its size limit

NESTING_LIMIT_MESSAGE = f"Values are nested past the limit of {MAX_DEPTH} levels. Flatten them."

_START_EVENTS = (yaml.SequenceStartEvent, yaml.MappingStartEvent)
_END_EVENTS = (yaml.SequenceEndEvent, yaml.MappingEndEvent)


@dataclass(slots=True)
class YamlNode:
    """A value, its offsets in the text, and its size and depth with aliases expanded."""

    data: Any
    start: int
    end: int
    children: dict[str | int, YamlNode] = field(default_factory=dict)
    key_nodes: dict[str, YamlNode] = field(default_factory=dict)
    expanded_size: int = 1
    depth: int = 0


class YamlDocument:
    """One YAML file. Construction raises `FileError` if parsing cannot continue.

    Attributes:
        data: Dicts, lists, strings, and None for an omitted value.
        diagnostics: The errors after which parsing could continue.
        max_keys: The limit on the entries of any one mapping.
    """

    def __init__(self, path: Path, text: str, max_bytes: int = MAX_BYTES, max_keys: float = math.inf) -> None:
        self.path = path
        self.text = text
        self.max_bytes = max_bytes
        self.max_keys = max_keys
        self.diagnostics: list[Diagnostic] = []
        self._anchors: dict[str, YamlNode] = {}
        self._root = self._parse_stream()
        self.data = self._root.data

    @classmethod
    def read_file(cls, path: Path, max_bytes: int = MAX_BYTES) -> YamlDocument:
        """Read and parse the UTF-8 file at `path`, normalized to NFC."""
        return cls(path, unicodedata.normalize("NFC", read_utf8_file(path, max_bytes)), max_bytes)

    def build_diagnostic(
        self,
        key_path: KeyPath,
        message: str,
        *,
        near: str = "",
        at_key: bool = False,
        warning: bool = False,
        code: str = InputError.default_code,
    ) -> Diagnostic:
        """Build a diagnostic at the deepest value that exists on `key_path`.

        It points at the text `near` if the value contains that, and otherwise at the value's key if
        `at_key` is true or the value is a collection.
        """
        node = key_node = self._root
        for key in key_path:
            if key in node.children:
                key_node, node = node.key_nodes.get(str(key), node.children[key]), node.children[key]
        offset = key_node.start if at_key or (node.children and not near) else node.start
        if near:
            fragment_offset = self.text.find(near.strip().split("\n")[0], node.start, node.end)
            if fragment_offset >= 0:
                offset = fragment_offset
        return self._locate_issue(YamlIssue(offset, code, message), warning)

    def locate_error(self, error: InputError, *key_path: str | int) -> Diagnostic:
        """Convert `error`, whose own key path is relative to `key_path`, to a diagnostic."""
        return self.build_diagnostic(
            (*key_path, *error.key_path), str(error), near=error.source_fragment, code=error.code
        )

    def find_key_offsets(self, sections: Iterable[str]) -> dict[int, KeyPath]:
        """Map the offset of each top-level key, and of each key directly under `sections`, to its path."""
        root = self._root
        offsets: dict[int, KeyPath] = {node.start: (key,) for key, node in root.key_nodes.items()}
        for section in root.key_nodes.keys() & sections:
            offsets |= {node.start: (section, key) for key, node in root.children[section].key_nodes.items()}
        return offsets

    def _get_line_number(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def _locate_issue(self, issue: YamlIssue, warning: bool = False) -> Diagnostic:
        line = self._get_line_number(issue.offset)
        column = issue.offset - self.text.rfind("\n", 0, issue.offset)
        return Diagnostic(self.path, line, column, issue.message, warning, issue.code)

    def _report_issue(self, offset: int, code: str, message: str) -> None:
        self.diagnostics.append(self._locate_issue(YamlIssue(offset, code, message)))

    def _build_fatal_error(self, offset: int, code: str, message: str) -> FileError:
        """Build the error that ends parsing. It replaces any earlier diagnostics on the same line."""
        fatal = self._locate_issue(YamlIssue(offset, code, message))
        earlier = [diagnostic for diagnostic in self.diagnostics if diagnostic.line != fatal.line]
        return FileError([*earlier, fatal])

    def _build_nesting_error(self, offset: int) -> FileError:
        return self._build_fatal_error(offset, "nesting-too-deep", NESTING_LIMIT_MESSAGE)

    def _parse_stream(self) -> YamlNode:
        self._read_event: Callable[[], Any] = yaml.CBaseLoader(self.text).get_event
        try:
            return self._parse_single_document()
        except yaml.MarkedYAMLError as error:
            if "nesting" in (error.problem or ""):  # the scanner looks ahead, and may reach its limit first
                raise self._build_nesting_error(get_mark_index(error.problem_mark)) from None
            raise self._build_fatal_error(*explain_syntax_error(error, self.text)) from None
        except yaml.reader.ReaderError as error:
            character = chr(error.character) if isinstance(error.character, int) else ""
            message = f"This line holds the invisible character {character!r}. Delete it, and save as UTF-8."
            offset = max(0, self.text.find(character))
            raise self._build_fatal_error(offset, "control-character", message) from None

    def _parse_single_document(self) -> YamlNode:
        self._read_event()  # stream start
        if isinstance(self._read_event(), yaml.StreamEndEvent):
            message = "This file is empty. Begin with a line such as `title: My lesson`."
            raise self._build_fatal_error(0, "empty-file", message)
        root = self._parse_node(self._read_event(), 0, in_flow=False)
        self._read_event()  # document end
        while event := self._read_event():
            if type(event) in _START_EVENTS or getattr(event, "value", None):  # a bare `---` has no content
                message = "A second document begins here. Remove the `---` above it."
                raise self._build_fatal_error(get_mark_index(event.start_mark), "multiple-documents", message)
        return root

    def _parse_node(self, event: Any, level: int, in_flow: bool) -> YamlNode:
        start = event.start_mark.index
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"`*{event.anchor}` refers to no `&{event.anchor}`. {QUOTING_ADVICE}"
                raise self._build_fatal_error(start, "unknown-alias", message)
            return self._anchors[event.anchor]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self._report_issue(start, "unexpected-tag", f"YAML reads `!` here as a tag. {QUOTING_ADVICE}")
        if isinstance(event, yaml.CollectionStartEvent):
            node = self._parse_collection(event, level)
        else:
            value, end = event.value, event.end_mark.index
            if issue := find_scalar_issue(self.text, start, end, event.style, in_flow):
                self._report_issue(*issue)
            node = YamlNode(value if value or event.style else None, start, end, expanded_size=1 + len(value))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _parse_collection(self, start_event: Any, level: int) -> YamlNode:
        is_mapping, is_flow = isinstance(start_event, yaml.MappingStartEvent), bool(start_event.flow_style)
        node = YamlNode(None, start_event.start_mark.index, 0)
        if level >= MAX_DEPTH:
            raise self._build_nesting_error(node.start)
        while type(event := self._read_event()) not in _END_EVENTS:
            key = self._parse_node(event, level + 1, is_flow) if is_mapping else None
            child = self._parse_node(self._read_event() if is_mapping else event, level + 1, is_flow)
            node.expanded_size += child.expanded_size
            node.depth = max(node.depth, child.depth + 1)
            self._check_limits(node, level)
            if key:
                self._add_entry(node, key, child)
            else:
                node.children[len(node.children)] = child
        node.end = event.end_mark.index
        if is_mapping:
            node.data = {name: child.data for name, child in node.children.items()}
        else:
            node.data = [child.data for child in node.children.values()]
            if is_flow and (issue := find_list_issue(self.text, node.start, node.end, node.depth)):
                self._report_issue(*issue)
        return node

    def _check_limits(self, node: YamlNode, level: int) -> None:
        max_size = MAX_ALIAS_EXPANSION_RATIO * self.max_bytes
        if node.expanded_size > max_size:
            message = f"With its aliases written out, this passes the limit of {max_size:,} characters."
            raise self._build_fatal_error(node.start, "alias-expansion-too-large", message)
        if level + node.depth > MAX_DEPTH:
            raise self._build_nesting_error(node.start)
        if len(node.key_nodes) >= self.max_keys:
            message = f"This is past the limit of {self.max_keys:,} entries. Make it smaller."
            raise self._build_fatal_error(node.start, "too-many-keys", message)

    def _add_entry(self, node: YamlNode, key: YamlNode, value: YamlNode) -> None:
        if not isinstance(key.data, str):
            self._report_issue(key.start, "invalid-key", f"YAML expects a plain key here. {QUOTING_ADVICE}")
        elif key.data == "<<" and isinstance(value.data, dict):
            node.children = value.children | node.children
        elif key.data in node.key_nodes:
            first_line = self._get_line_number(node.key_nodes[key.data].start)
            ending = ", or begin the new block with `- `." if key.data == "type" else "."
            message = f"The key '{key.data}' is already on line {first_line}. Remove or rename one{ending}"
            self._report_issue(key.start, "duplicate-key", message)
        else:
            node.key_nodes[key.data], node.children[key.data] = key, value
