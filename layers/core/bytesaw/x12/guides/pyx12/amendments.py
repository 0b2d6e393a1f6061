"""Puts right what pyx12's maps have wrong, and adapts them to the conventions that it has no map for.

An adapted guide requires nothing but its envelope, since its map's rules are another convention's.
"""

from msgspec.structs import replace

from bytesaw.x12.guides.pyx12.edits import add, change, general, in_5010, loosened, merge, merged, numbered, vary
from bytesaw.x12.guides.pyx12.maps import Part, read

_MILITARY = [
    *("ID Information Status Code", "ID Employment Status Code", "ID Government Service Affiliation Code"),
    *("AN Description", "ID Military Service Rank Code", "ID Date Time Period Format Qualifier", "AN Date Time Period"),
]


def professional() -> Part:
    return read("837.5010.X222.A1")


def institutional() -> Part:
    return read("837Q3.I.5010.X223.A1")


def dental() -> Part:
    draft = professional()
    for loop in draft.all("2300") + draft.all("2400"):
        loop.parts = [part for part in loop.parts if part.id not in ("SV1", "SV5", "CR1", "CR2", "CR3", "CRC")]
    return in_5010(with_dental(draft))


def with_dental(draft: Part) -> Part:
    older = read("837.4010.X097.A1")
    for claim in draft.all("2300"):
        merge(claim, older.all("2300")[0])
    vary(draft, "2400/DTP*472", "Date - Treatment Start", "196")
    vary(draft, "2400/DTP*472", "Date - Treatment Completion", "198")
    vary(draft, "2400/REF*9B", "Repriced Claim Number", "9A")
    vary(draft, "2400/REF*9B", "Adjusted Repriced Claim Number", "9C")
    vary(draft, "2330B/REF*G1", "Other Payer Predetermination Identification", "G3")
    vary(draft, "2330D", "Other Payer Assistant Surgeon", "DD")
    return draft


def post_adjudicated(draft: Part) -> Part:
    vary(draft, "2010BB", "Data Receiver", "ZD")
    vary(draft, "2330B", "Other Patient Name", "QC")
    return loosened(draft)


def exchange_enrollment() -> Part:
    draft = read("834.5010.X220.A1")
    vary(draft, "1000A*P5", "Submitter Name", "41")
    vary(draft, "1000A*P5", "Receiver Name", "40")
    add(draft, "2100A/LUI", _health_codes())
    vary(draft, "2100G", "Other Party Name", "")
    # Exchanges name employers and others in the standard's whole party loop, most of which X220 leaves out.
    account = [general(draft, each, "Account") for each in ("ACT", "REF", "N3", "N4", "PER", "DTP", "AMT")]
    party = [general(draft, each, "Other Party") for each in ("N1", "N3", "N4", "PER")]
    party.append(Part("1100", "Account Identification", repeats=True, parts=account))
    add(draft, "1000C", Part("1000", "Other Party Name", repeats=True, parts=party))
    vary(draft, "2750", "Agent Name", "AG")
    return loosened(draft)


def premium_payment(file_name: str) -> Part:
    draft = read(file_name)
    draft.parts.append(Part("summary", "summary", parts=[draft.parts[-1].parts.pop()]))
    return draft


def claim_status() -> Part:
    draft = read("277.5010.X212")
    [detail] = draft.all("detail")
    # The map has these levels side by side, but each is the child of the one before.
    for parent, child in (("2000D", "2000E"), ("2000C", "2000D"), ("2000B", "2000C")):
        [level] = draft.all(child)
        detail.parts.remove(level)
        draft.all(parent)[0].parts.append(level)
    return draft


def claim_acknowledgment() -> Part:
    draft = read("277.5010.X214")
    change(draft, "2200A 2100C", repeats=False)
    change(draft, "2200C/REF 2220D/STC", repeats=True)
    change(draft, "2000C 2200C 2200C/STC 2000D 2200D/DTP", required=False)
    return draft


def claim_status_request() -> Part:
    draft = read("276.4010.X093.A1")
    for claim in ("2200D", "2200E"):
        for name, code in (
            ("Application or Location System Identifier", "LU"),
            ("Group Number", "6P"),
            ("Patient Control Number", "EJ"),
            ("Pharmacy Prescription Number", "XZ"),
            ("Claim Identification Number For Clearinghouses and Other Transmission Intermediaries", "D9"),
        ):
            [loop] = draft.all(claim)
            loop.parts = [part for part in loop.parts if part.id != "REF" or code not in part.qualifier]
            vary(draft, f"{claim}/REF*1K", name, code)
        draft.all(f"{claim}/DTP")[0].codes = {(1, 0): frozenset({"232", "472"})}
    change(draft, "2100A 2100B", repeats=False)
    return in_5010(draft)


def eligibility(file_name: str) -> Part:
    """The 270 or the 271 in 5010."""
    draft = read(file_name)
    # The names here are general, such as Subscriber Date, and 5010 has new codes for them.
    for part in draft.walk():
        if part.id in ("DTP", "PRV", "REF") or (part.id == "NM1" and "Name" in part.name and len(part.qualifier) > 1):
            part.codes = {}
    for person, name in (("2100C", "Subscriber"), ("2100D", "Dependent")):
        [loop] = draft.all(person)
        provider = draft.all("PRV")[-1].copy("Provider Information")
        if not any(part.id == "PRV" for part in loop.parts):
            loop.parts.insert(loop.parts.index(draft.all(f"{person}/DMG")[0]), provider)
        add(draft, f"{person}/INS", _health_codes(f"{name} Health Care Diagnosis Code"))
        military = Part("MPI", f"{name} Military Personnel Information", elements=numbered(1, _MILITARY))
        add(draft, f"{person}/DTP", military)
    if file_name.startswith("271"):
        change(draft, "2120C 2120D", repeats=True)
        add(draft, "2100B/REF", draft.all("2100C/N4")[0].copy("Information Receiver City, State, ZIP Code"))
        add(draft, "2100B/REF", draft.all("2100C/N3")[0].copy("Information Receiver Address"))
        add(draft, "2100B/AAA", draft.all("PRV")[-1].copy("Information Receiver Provider Information"))
    return in_5010(draft)


def services_review() -> Part:
    """One guide for the 278's request and response, which the release does not tell apart."""
    return merged(read("278.4010.X094.A1"), _review_response())


def _review_response() -> Part:
    draft = read("278.4010.X094.27.A1")
    draft.all("2000C")[0].parts.append(draft.all("2000E")[0].copy())  # the subscriber can be the patient
    return draft


def services_review_5010() -> Part:
    """5010 has a patient event level where 4010 has a provider's, and names providers inside both levels."""
    draft = services_review()
    lines = [
        professional().all("SV1")[0],
        institutional().all("SV2")[0],
        *(part for part in read("837.4010.X097.A1").all("2400")[0].parts if part.id in ("SV3", "TOO")),
    ]
    for level in draft.all("2000E"):
        [provider], [service] = level.all("2010E"), level.all("2000F")
        segments = [part for part in service.parts if not part.parts]
        for kind, name in (("REF", "Reference Information"), ("DTP", "Date"), ("HI", "Health Care Information Codes")):
            last = [part for part in segments if part.id == kind][-1]
            segments.insert(segments.index(last) + 1, replace(last.copy(name, ""), repeats=True))
        provider = provider.copy("Provider Name", "")
        event = replace(service, parts=segments).copy("Patient Event Level", "EV")
        before = next(index for index, part in enumerate(segments) if part.id == "HSD")
        service.parts = [*segments[:before], *lines, *segments[before:], replace(provider.copy(), id="2010F")]
        level.name, level.parts = event.name, [*event.parts, provider, service]
    return in_5010(draft)


def _health_codes(name: str = "Health Care Information Codes") -> Part:
    return Part("HI", name, elements=numbered(1, ["C022 Health Care Code Information"] * 12))


def acknowledgment(file_name: str) -> Part:
    """The map lists only health care groups and sets, but any may be acknowledged."""
    draft = read(file_name)
    for segment in (part for part in draft.walk() if part.id in ("AK1", "AK2") and part.elements):
        first, *others = segment.elements
        segment.codes = {}
        segment.elements = (replace(first, rules=first.rules._replace(codes=frozenset())), *others)
    return draft
