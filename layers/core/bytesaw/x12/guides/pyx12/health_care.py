"""The built-in health care guides: which there are, what each is made from, and which conventions it serves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from bytesaw.x12.guides import balances
from bytesaw.x12.guides.model import Guide
from bytesaw.x12.guides.pyx12 import amendments as amended
from bytesaw.x12.guides.pyx12.edits import in_5010, loosened, merged, without_rules
from bytesaw.x12.guides.pyx12.maps import Part, areas, read


@dataclass(frozen=True)
class Recipe:
    transaction_set: str
    release: str
    name: str
    fragment_on: str
    draft: Callable[[], Part]
    also: str = ""  # the conventions that follow it in later releases
    general: bool = True  # whether it can stand for its set when the convention is missing or unknown


def _map(file_name: str) -> Callable[[], Part]:
    return partial(read, file_name)


def _claim(release: str, kind: str, draft: Callable[[], Part], also: str = "") -> Recipe:
    return Recipe("837", release, f"Health Care {kind}", "CLM", draft, also, general=False)


def _any_claim_4010() -> Part:
    return merged(*(read(f"837.4010.{convention}.A1") for convention in ("X098", "X096", "X097")))


def _any_claim() -> Part:
    return in_5010(merged(amended.with_dental(amended.professional()), amended.institutional()))


def _any_status() -> Part:
    return merged(amended.claim_status(), amended.claim_acknowledgment())


_INQUIRY, _BENEFITS = "Eligibility Inquiry", "Eligibility Response"
_REQUEST, _STATUS = "Claim Status Request", "Claim Status Response"
_PREMIUM, _ENROLLMENT, _REMITTANCE = "Premium Payment", "Benefit Enrollment", "Health Care Claim Payment/Advice"
_SUBSCRIBER = "2000C"

RECIPES = (
    Recipe("270", "004010X092A1", _INQUIRY, _SUBSCRIBER, _map("270.4010.X092.A1")),
    Recipe("270", "005010X279A1", _INQUIRY, _SUBSCRIBER, partial(amended.eligibility, "270.4010.X092.A1")),
    Recipe("271", "004010X092A1", _BENEFITS, _SUBSCRIBER, _map("271.4010.X092.A1")),
    Recipe("271", "005010X279A1", _BENEFITS, _SUBSCRIBER, partial(amended.eligibility, "271.4010.X092.A1")),
    Recipe("276", "004010X093A1", _REQUEST, "TRN", _map("276.4010.X093.A1")),
    Recipe("276", "005010X212", _REQUEST, "TRN", amended.claim_status_request),
    Recipe("277", "004010X070", "Unsolicited Claim Status", "TRN", _map("277U.4010.X070"), general=False),
    Recipe("277", "004010X093A1", _STATUS, "TRN", _map("277.4010.X093.A1")),
    Recipe("277", "005010", "Health Care Information Status", "TRN", _any_status),
    Recipe("277", "005010X212", _STATUS, "TRN", amended.claim_status, "X329", general=False),
    Recipe("277", "005010X214", "Claim Acknowledgment", "TRN", amended.claim_acknowledgment, "X330", general=False),
    Recipe("278", "004010X094A1", "Services Review", "2000F", amended.services_review),
    Recipe("278", "005010X217", "Services Review", "2000E", amended.services_review_5010),
    Recipe("820", "004010X061A1", _PREMIUM, "ENT", partial(amended.premium_payment, "820.4010.X061.A1"), general=False),
    Recipe("820", "005010X218", _PREMIUM, "ENT", partial(amended.premium_payment, "820.5010.X218"), "X334", False),
    Recipe("834", "004010X095A1", _ENROLLMENT, "INS", _map("834.4010.X095.A1")),
    Recipe("834", "005010X220A1", _ENROLLMENT, "INS", _map("834.5010.X220.A1")),
    Recipe("834", "005010X307", "Insurance Exchange Enrollment", "INS", amended.exchange_enrollment, general=False),
    Recipe("835", "004010X091A1", _REMITTANCE, "CLP", _map("835.4010.X091.A1")),
    Recipe("835", "005010X221A1", _REMITTANCE, "CLP", _map("835.5010.X221.A1")),
    Recipe("837", "004010", "Health Care Claim", "CLM", _any_claim_4010),
    _claim("004010X096A1", "Claim: Institutional", _map("837.4010.X096.A1")),
    _claim("004010X097A1", "Claim: Dental", _map("837.4010.X097.A1")),
    _claim("004010X098A1", "Claim: Professional", _map("837.4010.X098.A1")),
    Recipe("837", "005010", "Health Care Claim", "CLM", _any_claim),
    _claim("005010X222A1", "Claim: Professional", amended.professional, "X259 X323"),
    _claim("005010X223A2", "Claim: Institutional", amended.institutional, "X260 X324"),
    _claim("005010X224A2", "Claim: Dental", amended.dental, "X261 X325"),
    _claim("005010X291", "Predetermination: Professional", lambda: loosened(amended.professional())),
    _claim("005010X292", "Predetermination: Institutional", lambda: loosened(amended.institutional())),
    _claim("005010X298", "Claim Reporting: Professional", lambda: amended.post_adjudicated(amended.professional())),
    _claim("005010X299", "Claim Reporting: Institutional", lambda: amended.post_adjudicated(amended.institutional())),
    _claim("005010X300", "Claim Reporting: Dental", lambda: amended.post_adjudicated(amended.dental())),
    Recipe("997", "004010", "Functional Acknowledgment", "AK2", partial(amended.acknowledgment, "997.4010")),
    Recipe("997", "005010", "Functional Acknowledgment", "AK2", lambda: in_5010(amended.acknowledgment("997.4010"))),
    Recipe(
        "999",
        "005010X231A1",
        "Implementation Acknowledgment",
        "AK2",
        partial(amended.acknowledgment, "999.5010X231.A1"),
    ),
)


def guide(recipe: Recipe, borrowed: bool = False) -> Guide:
    """`borrowed` is for a convention other than the recipe's own, whose codes, lengths and limits may differ."""
    return _guide(recipe, borrowed)


@cache
def _guide(recipe: Recipe, borrowed: bool) -> Guide:
    draft, set_id = without_rules(recipe.draft()) if borrowed else recipe.draft(), recipe.transaction_set
    return Guide(
        set_id, recipe.release, recipe.name, areas(draft, set_id), recipe.fragment_on, balances.standard(set_id)
    )
