# Segments and composites shared by the built-in guides, as in release 004010.
# JSON keys are derived from these names, so changing a name changes the output.
# An element is "<type> <name>" or a composite's id. `required` omits conditional elements.
version: 1

composites:
  C001:
    name: Composite Unit of Measure
    required: [01]
    elements:
      01: ID Unit or Basis for Measurement Code
      02: R Exponent
      03: R Multiplier
      04: ID Unit or Basis for Measurement Code
      05: R Exponent
      06: R Multiplier
      07: ID Unit or Basis for Measurement Code
      08: R Exponent
      09: R Multiplier
      10: ID Unit or Basis for Measurement Code
      11: R Exponent
      12: R Multiplier
      13: ID Unit or Basis for Measurement Code
      14: R Exponent
      15: R Multiplier
  C040:
    name: Reference Identifier
    required: [01, 02]
    elements:
      01: ID Reference Identification Qualifier
      02: AN Reference Identification
      03: ID Reference Identification Qualifier
      04: AN Reference Identification
      05: ID Reference Identification Qualifier
      06: AN Reference Identification

segments:
  BIA:
    name: Beginning Segment for Inventory Inquiry/Advice
    required: [01, 02, 03, 04]
    elements:
      01: ID Transaction Set Purpose Code
      02: ID Report Type Code
      03: AN Reference Identification
      04: DT Date
      05: TM Time
      06: ID Action Code
  CS:
    name: Contract Summary
    elements:
      01: AN Contract Number
      02: AN Change Order Sequence Number
      03: AN Release Number
      04: ID Reference Identification Qualifier
      05: AN Reference Identification
      06: AN Purchase Order Number
      07: ID Special Services Code
      08: ID F.O.B. Point Code
      09: R Percent
      10: R Percent
      11: R Monetary Amount
      12: ID Terms Type Code
      13: ID Special Services Code
      14: ID Unit or Basis for Measurement Code
      15: R Unit Price
      16: ID Terms Type Code
      17: ID Yes/No Condition or Response Code
      18: ID Yes/No Condition or Response Code
  CTP:
    name: Pricing Information
    elements:
      01: ID Class of Trade Code
      02: ID Price Identifier Code
      03: R Unit Price
      04: R Quantity
      05: C001
      06: ID Price Multiplier Qualifier
      07: R Multiplier
      08: R Monetary Amount
      09: ID Basis of Unit Price Code
      10: AN Condition Value
      11: N0 Multiple Price Quantity
  CTT:
    name: Transaction Totals
    required: [01]
    elements:
      01: N0 Number of Line Items
      02: R Hash Total
      03: R Weight
      04: ID Unit or Basis for Measurement Code
      05: R Volume
      06: ID Unit or Basis for Measurement Code
      07: AN Description
  CUR:
    name: Currency
    required: [01, 02]
    elements:
      01: ID Entity Identifier Code
      02: ID Currency Code
      03: R Exchange Rate
      04: ID Entity Identifier Code
      05: ID Currency Code
      06: ID Currency Market/Exchange Code
      07: ID Date/Time Qualifier
      08: DT Date
      09: TM Time
      10: ID Date/Time Qualifier
      11: DT Date
      12: TM Time
      13: ID Date/Time Qualifier
      14: DT Date
      15: TM Time
      16: ID Date/Time Qualifier
      17: DT Date
      18: TM Time
      19: ID Date/Time Qualifier
      20: DT Date
      21: TM Time
  DD:
    name: Demand Detail
    elements:
      01: AN Industry Code
      02: ID Code List Qualifier Code
      03: ID Reference Identification Qualifier
      04: AN Reference Identification
      05: AN Industry Code
      06: ID Code List Qualifier Code
      07: R Quantity
      08: ID Yes/No Condition or Response Code
      09: AN Industry Code
      10: ID Code List Qualifier Code
  DTM:
    name: Date/Time Reference
    required: [01]
    elements:
      01: ID Date/Time Qualifier
      02: DT Date
      03: TM Time
      04: ID Time Code
      05: ID Date Time Period Format Qualifier
      06: AN Date Time Period
  G53:
    name: Maintenance Type
    required: [01]
    elements:
      01: ID Maintenance Type Code
  LDT:
    name: Lead Time
    required: [01, 02, 03]
    elements:
      01: ID Lead Time Code
      02: R Quantity
      03: ID Unit of Time Period or Interval
      04: DT Date
  LE:
    name: Loop Trailer
    required: [01]
    elements:
      01: AN Loop Identifier Code
  LIN:
    name: Item Identification
    required: [02, 03]
    elements:
      01: AN Assigned Identification
      02: ID Product/Service ID Qualifier
      03: AN Product/Service ID
      04: ID Product/Service ID Qualifier
      05: AN Product/Service ID
      06: ID Product/Service ID Qualifier
      07: AN Product/Service ID
      08: ID Product/Service ID Qualifier
      09: AN Product/Service ID
      10: ID Product/Service ID Qualifier
      11: AN Product/Service ID
      12: ID Product/Service ID Qualifier
      13: AN Product/Service ID
      14: ID Product/Service ID Qualifier
      15: AN Product/Service ID
      16: ID Product/Service ID Qualifier
      17: AN Product/Service ID
      18: ID Product/Service ID Qualifier
      19: AN Product/Service ID
      20: ID Product/Service ID Qualifier
      21: AN Product/Service ID
      22: ID Product/Service ID Qualifier
      23: AN Product/Service ID
      24: ID Product/Service ID Qualifier
      25: AN Product/Service ID
      26: ID Product/Service ID Qualifier
      27: AN Product/Service ID
      28: ID Product/Service ID Qualifier
      29: AN Product/Service ID
      30: ID Product/Service ID Qualifier
      31: AN Product/Service ID
  LM:
    name: Code Source Information
    required: [01]
    elements:
      01: ID Agency Qualifier Code
      02: AN Source Subqualifier
  LQ:
    name: Industry Code
    elements:
      01: ID Code List Qualifier Code
      02: AN Industry Code
  LS:
    name: Loop Header
    required: [01]
    elements:
      01: AN Loop Identifier Code
  MAN:
    name: Marks and Numbers
    required: [01, 02]
    elements:
      01: ID Marks and Numbers Qualifier
      02: AN Marks and Numbers
      03: AN Marks and Numbers
      04: ID Marks and Numbers Qualifier
      05: AN Marks and Numbers
      06: AN Marks and Numbers
  MEA:
    name: Measurements
    elements:
      01: ID Measurement Reference ID Code
      02: ID Measurement Qualifier
      03: R Measurement Value
      04: C001
      05: R Range Minimum
      06: R Range Maximum
      07: ID Measurement Significance Code
      08: ID Measurement Attribute Code
      09: ID Surface/Layer/Position Code
      10: ID Measurement Method or Device
  N1:
    name: Name
    required: [01]
    elements:
      01: ID Entity Identifier Code
      02: AN Name
      03: ID Identification Code Qualifier
      04: AN Identification Code
      05: ID Entity Relationship Code
      06: ID Entity Identifier Code
  N2:
    name: Additional Name Information
    required: [01]
    elements:
      01: AN Name
      02: AN Name
  N3:
    name: Address Information
    required: [01]
    elements:
      01: AN Address Information
      02: AN Address Information
  N4:
    name: Geographic Location
    elements:
      01: AN City Name
      02: ID State or Province Code
      03: ID Postal Code
      04: ID Country Code
      05: ID Location Qualifier
      06: AN Location Identifier
  PCT:
    name: Percent Amounts
    required: [01, 02]
    elements:
      01: ID Percent Qualifier
      02: R Percent
  PER:
    name: Administrative Communications Contact
    required: [01]
    elements:
      01: ID Contact Function Code
      02: AN Name
      03: ID Communication Number Qualifier
      04: AN Communication Number
      05: ID Communication Number Qualifier
      06: AN Communication Number
      07: ID Communication Number Qualifier
      08: AN Communication Number
      09: AN Contact Inquiry Reference
  PID:
    name: Product/Item Description
    required: [01]
    elements:
      01: ID Item Description Type
      02: ID Product/Process Characteristic Code
      03: ID Agency Qualifier Code
      04: AN Product Description Code
      05: AN Description
      06: ID Surface/Layer/Position Code
      07: AN Source Subqualifier
      08: ID Yes/No Condition or Response Code
      09: ID Language Code
  PKG:
    name: Marking, Packaging, Loading
    elements:
      01: ID Item Description Type
      02: ID Packaging Characteristic Code
      03: ID Agency Qualifier Code
      04: AN Packaging Description Code
      05: AN Description
      06: ID Unit Load Option Code
  QTY:
    name: Quantity
    required: [01]
    elements:
      01: ID Quantity Qualifier
      02: R Quantity
      03: C001
      04: AN Free-Form Message
  REF:
    name: Reference Identification
    required: [01]
    elements:
      01: ID Reference Identification Qualifier
      02: AN Reference Identification
      03: AN Description
      04: C040
  SAC:
    name: Service, Promotion, Allowance, or Charge Information
    required: [01]
    elements:
      01: ID Allowance or Charge Indicator
      02: ID Service, Promotion, Allowance, or Charge Code
      03: ID Agency Qualifier Code
      04: AN Agency Service, Promotion, Allowance, or Charge Code
      05: N2 Amount
      06: ID Allowance/Charge Percent Qualifier
      07: R Percent
      08: R Rate
      09: ID Unit or Basis for Measurement Code
      10: R Quantity
      11: R Quantity
      12: ID Allowance or Charge Method of Handling Code
      13: AN Reference Identification
      14: AN Option Number
      15: AN Description
      16: ID Language Code
  SCH:
    name: Line Item Schedule
    required: [01, 02, 05, 06]
    elements:
      01: R Quantity
      02: ID Unit or Basis for Measurement Code
      03: ID Entity Identifier Code
      04: AN Name
      05: ID Date/Time Qualifier
      06: DT Date
      07: TM Time
      08: ID Date/Time Qualifier
      09: DT Date
      10: TM Time
      11: AN Request Reference Number
      12: AN Assigned Identification
  SDQ:
    name: Destination Quantity
    required: [01, 03, 04]
    elements:
      01: ID Unit or Basis for Measurement Code
      02: ID Identification Code Qualifier
      03: AN Identification Code
      04: R Quantity
      05: AN Identification Code
      06: R Quantity
      07: AN Identification Code
      08: R Quantity
      09: AN Identification Code
      10: R Quantity
      11: AN Identification Code
      12: R Quantity
      13: AN Identification Code
      14: R Quantity
      15: AN Identification Code
      16: R Quantity
      17: AN Identification Code
      18: R Quantity
      19: AN Identification Code
      20: R Quantity
      21: AN Identification Code
      22: R Quantity
      23: AN Location Identifier
  SE:
    name: Transaction Set Trailer
    required: [01, 02]
    elements:
      01: N0 Number of Included Segments
      02: CONTROL Transaction Set Control Number
  SLN:
    name: Subline Item Detail
    required: [01, 03]
    elements:
      01: AN Assigned Identification
      02: AN Assigned Identification
      03: ID Relationship Code
      04: R Quantity
      05: C001
      06: R Unit Price
      07: ID Basis of Unit Price Code
      08: ID Relationship Code
      09: ID Product/Service ID Qualifier
      10: AN Product/Service ID
      11: ID Product/Service ID Qualifier
      12: AN Product/Service ID
      13: ID Product/Service ID Qualifier
      14: AN Product/Service ID
      15: ID Product/Service ID Qualifier
      16: AN Product/Service ID
      17: ID Product/Service ID Qualifier
      18: AN Product/Service ID
      19: ID Product/Service ID Qualifier
      20: AN Product/Service ID
      21: ID Product/Service ID Qualifier
      22: AN Product/Service ID
      23: ID Product/Service ID Qualifier
      24: AN Product/Service ID
      25: ID Product/Service ID Qualifier
      26: AN Product/Service ID
      27: ID Product/Service ID Qualifier
      28: AN Product/Service ID
  ST:
    name: Transaction Set Header
    required: [01, 02]
    elements:
      01: ID Transaction Set Identifier Code
      02: CONTROL Transaction Set Control Number
  UIT:
    name: Unit Detail
    required: [01]
    elements:
      01: C001
      02: R Unit Price
      03: ID Basis of Unit Price Code

# Only what differs from 004010: `elements` merge by position, other fields replace.
releases:
  005010:
    composites: {}
    segments:
      CS:
        elements:
          09: R Percentage as Decimal
          10: R Percentage as Decimal
      LQ:
        name: Industry Code Identification
      MAN:
        name: Marks and Numbers Information
      MEA:
        elements:
          11: ID Code List Qualifier Code
          12: AN Industry Code
      N1:
        name: Party Identification
      N3:
        name: Party Location
      N4:
        elements:
          07: ID Country Subdivision Code
      PCT:
        elements:
          02: R Percentage as Decimal
      QTY:
        name: Quantity Information
        elements:
          04: AN Free-form Information
      REF:
        name: Reference Information
      SAC:
        elements:
          07: R Percent, Decimal Format
      ST:
        elements:
          03: AN Implementation Convention Reference
