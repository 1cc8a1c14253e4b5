"""ConExp's .cex, which is XML. Versions 1.0 and 2.0 hold their contexts alike."""

from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.sax.saxutils import escape

import numpy as np

from reducta import bits
from reducta.errors import LimitError, ReductaError
from reducta.fca.context import Context
from reducta.fca.incidence import Incidence, pack_crosses
from reducta.files.contexts.text import Listener, told_apart, writable
from reducta.files.source import File, file_name, read_bytes, read_text
from reducta.messages import Message

MAX_BYTES = 2**26
MAX_ELEMENTS = 2_000_000

_PIECE = 2**20  # between two chances to hear Ctrl-C


class _Builder(TreeBuilder):
    """Refuses a document type, so that there is no entity to expand or fetch."""

    def doctype(self, *_declaration: str) -> None:
        raise ParseError("DOCTYPE")


def read(file: File, encoding: str | None, on_note: Listener) -> Context:
    """Read the file's first context. Saved diagrams are left aside."""
    name = file_name(file)
    contexts = _parse(file, encoding).findall("Contexts/Context")
    if not contexts:
        raise ReductaError(Message("context.cex_empty", file=name))
    if len(contexts) > 1:
        on_note(Message("context.cex_several", file=name, count=len(contexts)))
    attributes = contexts[0].findall("Attributes/Attribute")
    objects = contexts[0].findall("Objects/Object")
    columns: dict[str | None, int] = {}
    for at, attribute in enumerate(attributes):
        if columns.setdefault(identifier := attribute.get("Identifier"), at) != at:
            raise ReductaError(Message("context.cex_identifier", file=name, value=identifier))

    crosses = []
    for row, element in enumerate(objects):
        for cross in element.iterfind("Intent/HasAttribute"):
            if (identifier := cross.get("AttributeIdentifier")) not in columns:
                raise ReductaError(Message("context.cex_identifier", file=name, value=identifier))
            crosses.append((row, columns[identifier]))
    pairs = np.array(crosses, np.intp).reshape(-1, 2)
    rows = pack_crosses(pairs[:, 0], pairs[:, 1], len(objects), len(attributes))
    return Context(Incidence(rows, len(columns)), _names(objects), told_apart(_names(attributes)))


def write(context: Context) -> bytes:
    """Version 1.0, in UTF-8."""
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<ConceptualSystem><Version MajorNumber="1" MinorNumber="0"/>',
        '<Contexts><Context Identifier="0" Type="Binary"><Attributes>',
    ]
    for at, name in enumerate(writable(context.attributes)):
        lines.append(f'<Attribute Identifier="{at}"><Name>{escape(name)}</Name></Attribute>')
    lines.append("</Attributes><Objects>")
    for name, row in zip(writable(context.objects), context.rows, strict=True):
        crosses = (
            f'<HasAttribute AttributeIdentifier="{at}"/>' for at in bits.members(row).tolist()
        )
        intent = f"<Intent>{''.join(crosses)}</Intent>"
        lines.append(f"<Object><Name>{escape(name)}</Name>{intent}</Object>")
    lines.append("</Objects></Context></Contexts>")
    lines.append('<RecalculationPolicy Value="Clear"/><Lattices/></ConceptualSystem>\n')
    return "\n".join(lines).encode()


def _parse(file: File, encoding: str | None) -> Element:
    name, data = file_name(file), read_bytes(file)
    if len(data) > MAX_BYTES or data.count(b"<") - data.count(b"</") > MAX_ELEMENTS:
        limits = {"megabytes": MAX_BYTES >> 20, "elements": MAX_ELEMENTS}
        raise LimitError(Message("context.cex_too_large", file=name, **limits))
    document = read_text(file, encoding) if encoding else data  # XML declares its own encoding.
    parser = XMLParser(target=_Builder())
    try:
        for start in range(0, len(document), _PIECE):
            parser.feed(document[start : start + _PIECE])
        root: Element = parser.close()
    except (ParseError, LookupError, ValueError) as error:
        raise ReductaError(Message("context.cex_damaged", file=name, reason=error)) from error
    return root


def _names(elements: list[Element]) -> list[str]:
    return [element.findtext("Name", "").strip() for element in elements]
