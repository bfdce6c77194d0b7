"""Read XMLBIF 0.3, an XML format for Bayesian networks."""

import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import override
from xml.parsers import expat

from ..engine.graphs.discrete import FactorGraph
from ..markup.diagnostics import Diagnostic, FileError
from .conditionals import (
    BayesianNetworkBuilder,
    ConditionalTable,
    ProbabilityRow,
    VariableDeclaration,
    VariableProperty,
    find_observed_state,
)
from .reader import SourceReader

XMLBIF_EXTENSIONS = (".bifxml", ".xmlbif", ".xml")

_RANDOM_VARIABLE_TYPES = ("nature", "chance", "discrete")
_OLD_VERSION_MESSAGE = (
    "Only XMLBIF 0.3, with <DEFINITION> tables, is read, and this is an older version. "
    "Open it in JavaBayes, and save it as XMLBIF 0.3 or as BIF."
)


@dataclass(slots=True)
class _Element:
    """An XML element, with its tag and attribute names in upper case."""

    tag: str
    attributes: dict[str, str]
    position: int
    children: list[_Element] = field(default_factory=list)
    text_chunks: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.text_chunks)

    def find_children(self, tag: str) -> list[_Element]:
        return [child for child in self.children if child.tag == tag]


def read_xmlbif(path: Path, source: str | bytes, max_entries: int) -> FactorGraph:
    """Read a network from text, or from bytes in the encoding that they declare.

    In a TABLE, the child's index varies fastest.
    """
    content = source.encode(errors="replace") if isinstance(source, str) else source
    parser = _XmlBifParser(path, content, max_entries)
    root = parser.parse_document()
    if root.tag != "BIF":
        message = f"XMLBIF begins with <BIF>, not <{root.tag}>. Export as XMLBIF 0.3."
        raise parser.build_error(root.position, message, code="invalid-header")
    network = parser.get_only_child(root, "NETWORK")
    if root.attributes.get("VERSION", "0.3") != "0.3" or network.find_children("PROBABILITY"):
        raise parser.build_error(root.position, _OLD_VERSION_MESSAGE, code="unsupported-version")
    variables = [parser.read_variable(element) for element in network.find_children("VARIABLE")]
    conditionals = [parser.read_definition(element) for element in network.find_children("DEFINITION")]
    return BayesianNetworkBuilder(parser, variables, conditionals).build_graph(child_slowest=False)


class _XmlBifParser(SourceReader):
    """A reader whose positions index the (line, column) pairs that expat has reported."""

    def __init__(self, path: Path, content: bytes, max_entries: int) -> None:
        super().__init__(path, "", max_entries)
        self._content = content
        self._lines_and_columns = [(1, 1)]

    @override
    def get_line_and_column(self, position: int) -> tuple[int, int]:
        return self._lines_and_columns[position]

    def parse_document(self) -> _Element:
        """Parse the XML without expanding entities, and return the root element."""
        if self._content.lstrip().startswith(b"<?XML"):
            raise self.build_error(0, _OLD_VERSION_MESSAGE, code="unsupported-version")
        # UTF-8 is valid in every model file, including one whose boilerplate header declares US-ASCII.
        is_utf8 = self._content.decode(errors="ignore").encode() == self._content
        parser = expat.ParserCreate("utf-8" if is_utf8 else None)
        document = _Element("", {}, 0)
        stack = [document]

        def record_position() -> int:
            self._lines_and_columns.append((parser.CurrentLineNumber, parser.CurrentColumnNumber + 1))
            return len(self._lines_and_columns) - 1

        def start_element(tag: str, attributes: dict[str, str]) -> None:
            attributes = {name.upper(): value for name, value in attributes.items()}
            element = _Element(tag.upper(), attributes, record_position())
            stack[-1].children.append(element)
            stack.append(element)

        def reject_entity(*_: object) -> None:
            message = "XML entities are not expanded. Write their text in place."
            raise self.build_error(record_position(), message, code="xml-entity")

        parser.specified_attributes = True  # a DTD's defaults would be copied into every element
        parser.StartElementHandler = start_element
        parser.EndElementHandler = lambda _: stack.pop()
        parser.CharacterDataHandler = lambda text: stack[-1].text_chunks.append(text)
        parser.EntityDeclHandler = parser.SkippedEntityHandler = reject_entity
        try:
            parser.Parse(self._content, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            message = f"This is not well-formed XML: {cause}. Correct it; it may be cut short."
            diagnostic = Diagnostic(self.path, error.lineno, error.offset + 1, message, code="invalid-xml")
            raise FileError([diagnostic]) from None
        except FileError:
            raise
        except (LookupError, ValueError) as error:
            message = f"The declared encoding cannot be read: {error}. Save it as UTF-8."
            raise self.build_error(0, message, code="unsupported-encoding") from None
        return document.children[0]

    def get_only_child(self, element: _Element, tag: str) -> _Element:
        children = element.find_children(tag)
        if len(children) != 1:
            message = f"<{element.tag}> needs exactly one <{tag}>, and has {len(children)}."
            raise self.build_error(element.position, message, code="wrong-element-count")
        return children[0]

    def read_variable(self, element: _Element) -> VariableDeclaration:
        name = self._read_text(self.get_only_child(element, "NAME"))
        node_type = element.attributes.get("TYPE", "nature")
        if node_type.lower() not in _RANDOM_VARIABLE_TYPES:
            message = f"'{name}' is a {node_type} node. Remove it: only Bayesian networks are read."
            raise self.build_error(element.position, message, code="unsupported-node-type")
        states = [self._read_text(outcome) for outcome in element.find_children("OUTCOME")]
        properties = [
            VariableProperty(child.text, child.position) for child in element.find_children("PROPERTY")
        ]
        observed_state = find_observed_state(self, name, states, properties)
        return VariableDeclaration(name, states, element.position, observed_state)

    def read_definition(self, element: _Element) -> ConditionalTable:
        table = self.get_only_child(element, "TABLE")
        values = [self.parse_table_entry(token, table.position) for token in self._read_text(table).split()]
        child = self._read_text(self.get_only_child(element, "FOR"))
        parents = [self._read_text(parent) for parent in element.find_children("GIVEN")]
        row = ProbabilityRow([], values, table.position)
        return ConditionalTable(child, parents, element.position, [row])

    def _read_text(self, element: _Element) -> str:
        """Return the text of a leaf element, in NFC and with whitespace collapsed."""
        if element.children:
            message = f"<{element.tag}> holds only text. Remove the tags inside it."
            raise self.build_error(element.position, message, code="unexpected-element")
        return " ".join(unicodedata.normalize("NFC", element.text).split())
