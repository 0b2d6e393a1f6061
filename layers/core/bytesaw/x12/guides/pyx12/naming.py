"""JSON keys from the names in pyx12's maps, which are Stedi's but for a few."""

from functools import cache

from bytesaw.x12.guides.model import COMPOSITE, Element, slug

_CORRECTED = {
    "820_header": "transaction_set_header",
    "ak2_ik3_error_identification": "error_identification",
    "ak2_ik3_ik4_implementation_data_element_note": "implementation_data_element_note",
    "coordination_of_benefits_carrier_identifier": "crossover_carrier_identifier",
    "coordination_of_benefits_carrier_name": "crossover_carrier_name",
}
_MISSPELT = {
    "hierarchichal": "hierarchical",
    "idenifier": "identifier",
    "indentifier": "identifier",
    "organazation": "organization",
    "producedure": "procedure",
    "referefence": "reference",
}

# No qualifier can contradict these names, and partners use more codes in them than the maps list.
FOR_ANY_QUALIFIER = frozenset(
    {
        "additional_payer_identification_REF",
        "claim_supplemental_information_AMT",
        "claim_supplemental_information_quantity_QTY",
        "health_coverage_dates_DTP",
        "member_level_dates_DTP",
        "member_supplemental_identifier_REF",
        "other_claim_related_identification_REF",
        "payee_additional_identification_REF",
        "reference_information_REF",
        "reporting_category_date_DTP",
        "reporting_category_reference_REF",
        "segment_context_CTX",
        "service_supplemental_amount_AMT",
        "service_supplemental_quantity_QTY",
    }
)

_PERIOD = ["ID Date Time Period Format Qualifier", "AN Date Time Period"]
_COMPOSITES = {
    "C001": ["ID Unit or Basis for Measurement Code", "R Exponent", "R Multiplier"] * 5,
    "C002": ["ID Paperwork Report Action Code"] * 5,
    "C003": ["ID Product or Service ID Qualifier", "AN Product or Service ID"]
    + ["AN Procedure Modifier"] * 4
    + ["AN Description", "AN Product or Service ID"],
    "C004": ["N0 Diagnosis Code Pointer"] * 4,
    "C022": [
        *("ID Code List Qualifier Code", "AN Industry Code", *_PERIOD, "R Monetary Amount", "R Quantity"),
        *("AN Version Identifier", "AN Industry Code", "ID Yes No Condition or Response Code"),
    ],
    "C024": ["ID Related Causes Code"] * 3 + ["ID State or Province Code", "ID Country Code"],
    "C035": ["ID Provider Specialty Code", "ID Agency Qualifier Code", "ID Yes No Condition or Response Code"],
    "C040": ["ID Reference Identification Qualifier", "AN Reference Identification"] * 3,
    "C056": ["ID Race or Ethnicity Code", "ID Code List Qualifier Code", "AN Industry Code"],
}


@cache
def key(name: str, suffix: str) -> str:
    text = "_".join(_MISSPELT.get(word, word) for word in slug(name).split("_"))
    return f"{_CORRECTED.get(text, text)}_{suffix}"


def element(position: int, description: str) -> Element:
    """An optional element from `<type> <name>`, where a composite's id can stand for the type."""
    kind, _, name = description.partition(" ")
    if kind in _COMPOSITES:
        return Element(position, key(name, f"{position:02}"), COMPOSITE, components=components(kind))
    return Element(position, key(name, f"{position:02}"), kind)


@cache
def components(composite_id: str) -> tuple[Element, ...]:
    return tuple(element(position, text) for position, text in enumerate(_COMPOSITES[composite_id], 1))
