"""Contexts in XML: ConExp's .cex, versions 1.0 and 2.0, and the two forms of Galicia's .bin.xml."""

from collections.abc import Hashable
from html import escape
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from reducta import bits
from reducta.errors import LimitError, ReductaError
from reducta.fca.context import Context
from reducta.files.contexts.text import Keyed, Listener, from_crosses, writable
from reducta.files.source import File, file_name, read_bytes, read_text
from reducta.messages import Message

MAX_BYTES = 2**26
MAX_ELEMENTS = 2_000_000

_Parts = tuple[Keyed, Keyed, list[tuple[Hashable, Hashable]]]  # objects, attributes, crosses
_PIECE = 2**20  # between two chances to hear Ctrl-C


class _Builder(TreeBuilder):
    """Refuses a document type, so that there is no entity to expand or fetch."""

    def doctype(self, *_declaration: str) -> None:
        raise ParseError("DOCTYPE")


def read(file: File, encoding: str | None, on_note: Listener) -> Context:
    """Read the file's first context. Saved diagrams are left aside."""
    name = file_name(file)
    root = _parse(file, encoding)
    contexts = [*root.findall("Contexts/Context"), *root.iter("BinaryContext"), *root.iter("BIN")]
    if not contexts:
        raise ReductaError(Message("context.xml_empty", file=name))
    if len(contexts) > 1:
        on_note(Message("context.several", file=name, count=len(contexts)))
    parts = {"Context": _conexp, "BinaryContext": _old_galicia, "BIN": _galicia}[contexts[0].tag]
    objects, attributes, crosses = parts(contexts[0])
    for keys, side in ((("numberObj", "nbObj"), objects), (("numberAtt", "nbAtt"), attributes)):
        if any(contexts[0].get(key, str(len(side))).strip() != str(len(side)) for key in keys):
            raise ReductaError(Message("context.xml_counts", file=name))
    return from_crosses(name, objects, attributes, crosses)


def _conexp(context: Element) -> _Parts:
    objects, attributes = context.findall("Objects/Object"), context.findall("Attributes/Attribute")
    return (
        [(at, one.findtext("Name", "")) for at, one in enumerate(objects)],
        [(one.get("Identifier"), one.findtext("Name", "")) for one in attributes],
        [
            (at, cross.get("AttributeIdentifier"))
            for at, one in enumerate(objects)
            for cross in one.iterfind("Intent/HasAttribute")
        ],
    )


def _old_galicia(context: Element) -> _Parts:
    return (
        [(str(at), one.text or "") for at, one in enumerate(context.findall("Object"))],
        [(str(at), one.text or "") for at, one in enumerate(context.findall("Attribute"))],
        [(cross.get("idxO"), cross.get("idxA")) for cross in context.findall("BinRel")],
    )


def _galicia(context: Element) -> _Parts:
    return (
        [(one.get("id"), one.text or "") for one in context.findall("OBJS/OBJ")],
        [(one.get("id"), one.text or "") for one in context.findall("ATTS/ATT")],
        [(cross.get("idObj"), cross.get("idAtt")) for cross in context.findall("RELS/REL")],
    )


def write(context: Context) -> bytes:
    """ConExp's version 1.0, in UTF-8."""
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<ConceptualSystem><Version MajorNumber="1" MinorNumber="0"/>',
        '<Contexts><Context Identifier="0" Type="Binary"><Attributes>',
    ]
    for at, name in enumerate(writable(context.attributes)):
        lines.append(f'<Attribute Identifier="{at}"><Name>{escape(name, False)}</Name></Attribute>')
    lines.append("</Attributes><Objects>")
    for name, row in zip(writable(context.objects), context.rows, strict=True):
        crosses = (
            f'<HasAttribute AttributeIdentifier="{at}"/>' for at in bits.members(row).tolist()
        )
        intent = f"<Intent>{''.join(crosses)}</Intent>"
        lines.append(f"<Object><Name>{escape(name, False)}</Name>{intent}</Object>")
    lines.append("</Objects></Context></Contexts>")
    lines.append('<RecalculationPolicy Value="Clear"/><Lattices/></ConceptualSystem>\n')
    return "\n".join(lines).encode()


def _parse(file: File, encoding: str | None) -> Element:
    name, data = file_name(file), read_bytes(file)
    if len(data) > MAX_BYTES or data.count(b"<") - data.count(b"</") > MAX_ELEMENTS:
        limits = {"megabytes": MAX_BYTES >> 20, "elements": MAX_ELEMENTS}
        raise LimitError(Message("context.xml_too_large", file=name, **limits))
    document = read_text(file, encoding) if encoding else data  # XML declares its own encoding.
    parser = XMLParser(target=_Builder())
    try:
        for start in range(0, len(document), _PIECE):
            parser.feed(document[start : start + _PIECE])
        root: Element = parser.close()
    except (ParseError, LookupError, ValueError) as error:
        raise ReductaError(Message("context.xml_damaged", file=name, reason=error)) from error
    return root
