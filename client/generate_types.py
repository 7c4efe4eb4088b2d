"""Write the protocol's structs as TypeScript into `types/`, for `tsc` to hold the page to."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import NODEFAULT, inspect

from milligan_protocol.messages import AnyMessage
from milligan_protocol.racefile import RaceFile
from milligan_protocol.requests import AnyRequest

MODULES = {
    "messages": ("Message", AnyMessage),
    "requests": ("Request", AnyRequest),
    "racefile": ("File", RaceFile),
}

Structs = dict[str, inspect.StructType]


def typescript(kind: inspect.Type, structs: Structs) -> str:
    """The type of a value's JSON. Adds each struct that it meets to `structs`."""
    match kind:
        case inspect.StructType():
            structs[kind.cls.__name__] = kind
            for field in kind.fields:
                typescript(field.type, structs)
            return kind.cls.__name__
        case inspect.UnionType():
            return " | ".join(typescript(member, structs) for member in kind.types)
        case inspect.ListType() | inspect.VarTupleType():
            return f"({typescript(kind.item_type, structs)})[]"
        case inspect.TupleType():
            return f"[{', '.join(typescript(item, structs) for item in kind.item_types)}]"
        case inspect.DictType():
            return f"{{ [key: string]: {typescript(kind.value_type, structs)} }}"
        case inspect.StrType() | inspect.EnumType() | inspect.LiteralType() | inspect.DateType():
            return "string"
        case inspect.IntType() | inspect.FloatType():
            return "number"
        case inspect.BoolType():
            return "boolean"
        case inspect.NoneType():
            return "null"
    raise TypeError(f"No TypeScript is known for {kind}.")


def interface(struct: inspect.StructType) -> Iterator[str]:
    yield f"export interface {struct.cls.__name__} {{"
    if struct.tag:
        yield f'  t: "{struct.tag}";'
    for field in struct.fields:
        kind = typescript(field.type, {})
        has_default = field.default is not NODEFAULT or field.default_factory in (list, dict)
        omitted = has_default and struct.cls.__struct_config__.omit_defaults
        if omitted and field.default is None:
            kind = kind.removesuffix(" | null")
        yield f"  {field.encode_name}{'?' if omitted else ''}: {kind};"
    yield "}"


def main() -> None:
    folder = Path(__file__).parent / "types"
    folder.mkdir(exist_ok=True)
    for module, (name, root) in MODULES.items():
        structs: Structs = {}
        lines = [f"export type {name} = {typescript(inspect.type_info(root), structs)};"]
        lines += [line for struct in structs.values() for line in interface(struct)]
        (folder / f"{module}.d.ts").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
