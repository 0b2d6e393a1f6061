"""One JSON Schema for both kinds of line. Each kind is also under `$defs`."""

from typing import Any

import orjson

from bytesaw.x12.translation.shapes import Array, Either, Lines, Record, Shape, Value

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_BY_POSITION = {"type": "object", "patternProperties": {"^[0-9]{2,}$": _TEXT}, "additionalProperties": False}
_FLAT_ELEMENT = {"anyOf": [_TEXT, _BY_POSITION, {"type": "array", "items": {"anyOf": [_TEXT, _BY_POSITION]}}]}
_SHARED = {
    "unmappedElements": _BY_POSITION,
    "flatSegment": {
        **_BY_POSITION,
        "properties": {"segment": _TEXT, "position": {"type": "integer"}},
        "patternProperties": {"^[0-9]{2,}$": _FLAT_ELEMENT},
        "required": ["segment"],
    },
}
_VALUES: dict[Value, Schema] = {
    Value.TEXT: _TEXT,
    Value.TEXT_OR_NULL: {"type": ["string", "null"]},
    Value.INTEGER: {"type": "integer"},
    Value.DECIMAL: {"type": "number"},
    Value.DATE: {"type": "string", "format": "date"},
    Value.TIME: {"type": "string", "pattern": r"^[0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,2})?)?$"},
    Value.CONTROL_NUMBER: {"type": ["integer", "string"]},
    Value.UNMAPPED_ELEMENTS: {"$ref": "#/$defs/unmappedElements"},
    Value.FLAT_SEGMENT: {"$ref": "#/$defs/flatSegment"},
}


def write(name: str, lines: Lines) -> str:
    kinds = {kind: _schema(shape) for kind, shape in lines._asdict().items() if shape}
    document = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"A line of {name}",
        "description": "Parse numbers as decimals. A float loses digits.",
        "anyOf": [{"$ref": f"#/$defs/{kind}"} for kind in kinds],
        "$defs": kinds | _SHARED,
    }
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def _schema(shape: Shape) -> Schema:
    match shape:
        case Array():
            return {"type": "array", "items": _schema(shape.of)}
        case Either():
            return {"anyOf": list(map(_schema, shape.choices))}
        case Record():
            properties = {key: _schema(inner) for key, inner in shape.fields.items()}
            required = {"required": shape.required} if shape.required else {}
            return {"type": "object", "properties": properties, **required, "additionalProperties": False}
    return _VALUES[shape]
