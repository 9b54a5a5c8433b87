"""Reads GeNIe's XDSL, and XMLBIF 0.3."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from synthbn.files.exchange.parsed import MEND, Declared, Parsed, Stated, numbers, unsupported
from synthbn.model.problems import InputError, Place, Problem, refusal


def parse_xml(content: bytes, file: str) -> Parsed:
    root = _tree(content, Place(file))
    if root.tag == "smile":
        return _xdsl(root, file)
    if root.tag == "bif":
        return _xmlbif(root, file)
    message = f"This XML file holds <{root.tag}>, not a network."
    raise refusal("not-a-model", message, Place(file), "give an XDSL or XMLBIF file.")


def _tree(content: bytes, place: Place) -> Element:
    """With tags in lower case. An entity can hide text or swell without limit, and no network needs one."""

    def refuse_entity(name: str, *_: object) -> None:
        message = f'The file uses the XML entity "{name}", and entities are not read.'
        raise refusal("unsupported", message, place, "write it out.")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler = lambda tag, attributes: builder.start(tag.lower(), attributes)
    parser.EndElementHandler = lambda tag: builder.end(tag.lower())
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(content.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise refusal("damaged", f"This is not a whole XML file ({error}).", place, MEND) from error
    return builder.close()


def _xdsl(root: Element, file: str) -> Parsed:
    if root.find("dynamic") is not None:
        fix = "unroll it in GeNIe, and save the result."
        raise refusal("unsupported", "This is a dynamic network.", Place(file), fix)
    genie = root.find("extensions/genie")
    parsed = Parsed(root.get("id", "") if genie is None else genie.get("name", ""))
    captions = {node.get("id"): node.findtext("name", "") for node in root.iterfind("extensions//node")}
    others: list[Problem] = []
    for node in root.iterfind("nodes/*"):
        name = node.get("id", "")
        place = Place(file, key=name)
        table = Stated(name, tuple(node.findtext("parents", "").split()), place)
        if node.tag == "cpt":
            table.numbers = numbers(node.findtext("probabilities", "").split(), place)
        elif node.tag == "deterministic":
            table.results = node.findtext("resultingstates", "").split()
        else:
            others += unsupported(node.tag, name, place).problems
        states = tuple(state.get("id", "") for state in node.iterfind("state"))
        properties = {each.get("id", ""): each.text or "" for each in node.iterfind("property")}
        parsed.nodes.append(Declared(name, states, place, captions.get(name, ""), properties))
        parsed.tables.append(table)
    if others:
        raise InputError(others)
    if genie is not None and "aGrUM" in genie.get("app", "") and any(len(t.parents) > 1 for t in parsed.tables):
        message = (
            "pyAgrum wrote this file, and it can order a table's rows differently from GeNIe, with nothing to show it."
        )
        raise refusal("unsupported", message, Place(file), "save the network from pyAgrum as .bif.")
    return parsed


def _xmlbif(root: Element, file: str) -> Parsed:
    parsed = Parsed("".join(_texts(root, "network/name")))
    for node in root.iterfind("network/variable"):
        name = "".join(_texts(node, "name"))
        place = Place(file, key=name)
        if (kind := node.get("TYPE", node.get("type", "nature"))) not in ("nature", "chance", "discrete"):
            raise unsupported(kind, name, place)
        pairs = (text.partition("=") for text in _texts(node, "property"))
        properties = {key.strip(): value.strip() for key, _, value in pairs}
        parsed.nodes.append(Declared(name, _texts(node, "outcome"), place, properties=properties))
    for table in root.iterfind("network/definition"):
        name = "".join(_texts(table, "for"))
        place = Place(file, key=name)
        parsed.tables.append(
            Stated(name, _texts(table, "given"), place, numbers(table.findtext("table", "").split(), place))
        )
    return parsed


def _texts(element: Element, path: str) -> tuple[str, ...]:
    return tuple((child.text or "").strip() for child in element.iterfind(path))
