"""Made-up input of any size, for the demo and the benchmarks. The same seed gives the same bytes."""

from bytesaw.samples.envelopes import interchange
from bytesaw.samples.health_care import claims, enrollment, remittance, single_claims
from bytesaw.samples.supply_chain import inventory, orders

__all__ = ["claims", "enrollment", "interchange", "inventory", "orders", "remittance", "single_claims"]
