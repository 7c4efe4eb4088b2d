"""The page's declared types are a true part of the protocol's, so what it leaves out is free."""

import re
from importlib.resources import files

import pytest
from msgspec import inspect

from milligan_protocol.messages import AnyMessage
from milligan_protocol.requests import AnyRequest

UNIONS = {"messages": AnyMessage, "requests": AnyRequest}
INTERFACE = re.compile(r"^export interface (\w+) \{\n(.*?)^\}", re.MULTILINE | re.DOTALL)


def declarations(module):
    return (files("milligan_web") / "types" / f"{module}.d.ts").read_text()


def typescript(kind, structs):
    """A type as TypeScript writes its JSON. Adds each struct that it meets to `structs`."""
    match kind:
        case inspect.StructType():
            structs[kind.tag or kind.cls.__name__] = kind
            for field in kind.fields:
                typescript(field.type, structs)
            return kind.cls.__name__
        case inspect.UnionType():
            return " | ".join(typescript(member, structs) for member in kind.types)
        case inspect.ListType() | inspect.VarTupleType():
            item = typescript(kind.item_type, structs)
            return f"({item})[]" if " | " in item else f"{item}[]"
        case inspect.StrType() | inspect.EnumType() | inspect.LiteralType() | inspect.DateType():
            return "string"
        case inspect.IntType() | inspect.FloatType():
            return "number"
        case inspect.BoolType():
            return "boolean"
        case inspect.NoneType():
            return "null"
    return "unknown"


def declaration(field):
    kind = typescript(field.type, {})
    if field.default is None:  # A default is left off the wire, so this one is never null there.
        kind = kind.removesuffix(" | null")
    return f"{field.encode_name}{'' if field.required else '?'}: {kind};"


def mismatches(module, source):
    structs = {}
    typescript(inspect.type_info(UNIONS[module]), structs)
    interfaces = INTERFACE.findall(source)
    assert len(interfaces) == source.count("export interface") > 0
    for name, body in interfaces:
        lines = [line.strip() for line in body.splitlines()]
        tag = re.fullmatch(r't: "(\w+)";', lines[0])
        struct = structs.get(tag[1] if tag else name)
        if struct is None:
            yield f"{name} is not in the protocol"
            continue
        fields = {declaration(field): field for field in struct.fields}
        yield from (f"{name} has no {line}" for line in lines[bool(tag) :] if line not in fields)
        if module == "requests":
            needed = [line for line, field in fields.items() if field.required]
            yield from (f"{name} needs {line}" for line in needed if line not in lines)


@pytest.mark.parametrize("module", UNIONS)
def test_the_pages_types_match_the_protocol(module):
    assert list(mismatches(module, declarations(module))) == []


@pytest.mark.parametrize(
    ("module", "right", "wrong", "complaint"),
    [
        ("messages", "wanted_grade:", "wanted:", "Room has no wanted: string | null;"),
        ("messages", "json: string", "json: number", "RaceFile has no json: number;"),
        ("messages", "dealt?:", "dealt:", "Ack has no dealt: string[];"),
        ("messages", "reason:", "reason?:", "Left has no reason?: string;"),
        ("messages", "move: string | null", "move: string", "Hint has no move: string;"),
        ("messages", "entries: Entry", "entries: Player", "Leaderboard has no entries: Player[];"),
        ("requests", '"add_bot"', '"addbot"', "AddBot is not in the protocol"),
        ("requests", "  v: number;\n", "", "Hello needs v: number;"),
    ],
)
def test_a_wrong_declaration_is_caught(module, right, wrong, complaint):
    assert list(mismatches(module, declarations(module).replace(right, wrong))) == [complaint]
