"""Made-up input of any size, for the demo and the benchmarks. The same seed gives the same bytes."""

from bytesaw.samples.envelopes import interchange
from bytesaw.samples.health_care import claims, enrollment, remittance
from bytesaw.samples.supply_chain import inventory

__all__ = ["claims", "enrollment", "interchange", "inventory", "remittance"]
