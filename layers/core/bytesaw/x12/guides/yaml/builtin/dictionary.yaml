# Segments and composites shared by the built-in guides, as in release 004010.
# JSON keys are derived from these names, so changing a name changes the output.
# An element is "<type> <name>" or a composite's id. `required` omits conditional elements.
# Keep this indentation, and use no aliases: a definition is found by its first line, and parsed when it is needed.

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
  C002:
    name: Actions Indicated
    required: [01]
    elements:
      01: ID Paperwork/Report Action Code
      02: ID Paperwork/Report Action Code
      03: ID Paperwork/Report Action Code
      04: ID Paperwork/Report Action Code
      05: ID Paperwork/Report Action Code
  C030:
    name: Position in Segment
    required: [01]
    elements:
      01: N0 Element Position in Segment
      02: N0 Component Data Element Position in Composite
      03: N0 Repeating Data Element Position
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
  C998:
    name: Context Identification
    required: [01]
    elements:
      01: AN Context Name
      02: AN Context Reference
  C999:
    name: Reference in Segment
    required: [01]
    elements:
      01: N0 Data Element Reference Number
      02: N0 Data Element Reference Number

segments:
  AAA:
    name: Request Validation
    required: [01]
    elements:
      01: ID Yes/No Condition or Response Code
      02: ID Agency Qualifier Code
      03: ID Reject Reason Code
      04: ID Follow-up Action Code
  ACK:
    name: Line Item Acknowledgment
    required: [01]
    elements:
      01: ID Line Item Status Code
      02: R Quantity
      03: ID Unit or Basis for Measurement Code
      04: ID Date/Time Qualifier
      05: DT Date
      06: AN Request Reference Number
      07: ID Product/Service ID Qualifier
      08: AN Product/Service ID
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
      27: ID Agency Qualifier Code
      28: AN Source Subqualifier
      29: AN Industry Code
  ADV:
    name: Advertising Demographic Information
    required: [01, 02]
    elements:
      01: ID Agency Qualifier Code
      02: ID Service Characteristics Qualifier
      03: R Range Minimum
      04: R Range Maximum
      05: AN Category
      06: ID Service Characteristics Qualifier
      07: R Measurement Value
  ADX:
    name: Adjustment
    required: [01, 02]
    elements:
      01: R Monetary Amount
      02: ID Adjustment Reason Code
      03: ID Reference Identification Qualifier
      04: AN Reference Identification
  AIN:
    name: Income
    required: [01, 02, 03]
    elements:
      01: ID Type of Income Code
      02: ID Frequency Code
      03: R Monetary Amount
      04: R Quantity
      05: ID Yes/No Condition or Response Code
      06: AN Reference Identification
      07: ID Amount Qualifier Code
      08: ID Tax Treatment Code
      09: R Earnings Rate of Pay
      10: ID Unit or Basis for Measurement Code
      11: R Quantity
      12: AN Industry Code
  AMT:
    name: Monetary Amount
    required: [01, 02]
    elements:
      01: ID Amount Qualifier Code
      02: R Monetary Amount
      03: ID Credit/Debit Flag Code
  ASM:
    name: Amount and Settlement Method
    required: [01]
    elements:
      01: N2 Amount
      02: ID Payment Method Code
      03: ID Amount Qualifier Code
  AT5:
    name: Bill of Lading Handling Requirements
    elements:
      01: ID Special Handling Code
      02: ID Special Services Code
      03: AN Special Handling Description
  AT7:
    name: Shipment Status Details
    elements:
      01: ID Shipment Status Code
      02: ID Shipment Status or Appointment Reason Code
      03: ID Shipment Appointment Status Code
      04: ID Shipment Status or Appointment Reason Code
      05: DT Date
      06: TM Time
      07: ID Time Code
  AT8:
    name: Shipment Weight, Packaging and Quantity Data
    elements:
      01: ID Weight Qualifier
      02: ID Weight Unit Code
      03: R Weight
      04: N0 Lading Quantity
      05: N0 Lading Quantity
      06: ID Volume Unit Qualifier
      07: R Volume
  AT9:
    name: Trailer or Container Dimension and Weight
    elements:
      01: N0 Trailer or Container Length
      02: R Height
      03: R Width
      04: ID Weight Qualifier
      05: ID Weight Unit Code
      06: R Weight
      07: ID Volume Unit Qualifier
      08: R Volume
  ATH:
    name: Resource Authorization
    required: [01]
    elements:
      01: ID Resource Authorization Code
      02: DT Date
      03: R Quantity
      04: R Quantity
      05: DT Date
  ATN:
    name: Attendance
    required: [01]
    elements:
      01: R Quantity
      02: ID Unit or Basis for Measurement Code
      03: ID Unit or Basis for Measurement Code
      04: ID Frequency Code
      05: ID Attendance Type Code
      06: AN Description
  B1:
    name: Beginning Segment for Booking or Pick-up/Delivery
    required: [02]
    elements:
      01: ID Standard Carrier Alpha Code
      02: AN Shipment Identification Number
      03: DT Date
      04: ID Reservation Action Code
  B10:
    name: Beginning Segment for Transportation Carrier Shipment Status Message
    required: [03]
    elements:
      01: AN Reference Identification
      02: AN Shipment Identification Number
      03: ID Standard Carrier Alpha Code
      04: N0 Inquiry Request Number
      05: ID Reference Identification Qualifier
      06: AN Reference Identification
      07: ID Yes/No Condition or Response Code
  B2:
    name: Beginning Segment for Shipment Information Transaction
    required: [06]
    elements:
      01: ID Tariff Service Code
      02: ID Standard Carrier Alpha Code
      03: ID Standard Point Location Code
      04: AN Shipment Identification Number
      05: ID Weight Unit Code
      06: ID Shipment Method of Payment
      07: ID Shipment Qualifier
      08: N0 Total Equipment
      09: ID Shipment Weight Code
      10: ID Customs Documentation Handling Code
      11: ID Transportation Terms Code
      12: ID Payment Method Code
  B2A:
    name: Set Purpose
    required: [01]
    elements:
      01: ID Transaction Set Purpose Code
      02: ID Application Type
  B3:
    name: Beginning Segment for Carrier's Invoice
    required: [02, 04, 06, 07, 11]
    elements:
      01: ID Shipment Qualifier
      02: AN Invoice Number
      03: AN Shipment Identification Number
      04: ID Shipment Method of Payment
      05: ID Weight Unit Code
      06: DT Date
      07: N2 Net Amount Due
      08: ID Correction Indicator
      09: DT Delivery Date
      10: ID Date/Time Qualifier
      11: ID Standard Carrier Alpha Code
      12: DT Date
      13: ID Tariff Service Code
      14: ID Transportation Terms Code
  BAK:
    name: Beginning Segment for Purchase Order Acknowledgment
    required: [01, 02, 03, 04]
    elements:
      01: ID Transaction Set Purpose Code
      02: ID Acknowledgment Type
      03: AN Purchase Order Number
      04: DT Date
      05: AN Release Number
      06: AN Request Reference Number
      07: AN Contract Number
      08: AN Reference Identification
      09: DT Date
      10: ID Transaction Type Code
  BAL:
    name: Balance Detail
    required: [01, 02, 03]
    elements:
      01: ID Balance Type Code
      02: ID Amount Qualifier Code
      03: R Monetary Amount
  BCA:
    name: Beginning Segment for Purchase Order Change Acknowledgment
    required: [01, 03, 06]
    elements:
      01: ID Transaction Set Purpose Code
      02: ID Acknowledgment Type
      03: AN Purchase Order Number
      04: AN Release Number
      05: AN Change Order Sequence Number
      06: DT Date
      07: AN Request Reference Number
      08: AN Contract Number
      09: AN Reference Identification
      10: DT Date
      11: DT Date
      12: DT Date
      13: ID Purchase Order Type Code
      14: ID Security Level Code
      15: ID Transaction Type Code
  BCD:
    name: Beginning Credit/Debit Adjustment
    required: [01, 02, 03, 04, 05]
    elements:
      01: DT Date
      02: AN Credit/Debit Adjustment Number
      03: ID Transaction Handling Code
      04: N2 Amount
      05: ID Credit/Debit Flag Code
      06: DT Date
      07: AN Invoice Number
      08: AN Vendor Order Number
      09: DT Date
      10: AN Purchase Order Number
      11: ID Transaction Set Purpose Code
      12: ID Transaction Type Code
      13: ID Reference Identification Qualifier
      14: AN Reference Identification
      15: ID Action Code
  BCH:
    name: Beginning Segment for Purchase Order Change
    required: [01, 02, 03, 06]
    elements:
      01: ID Transaction Set Purpose Code
      02: ID Purchase Order Type Code
      03: AN Purchase Order Number
      04: AN Release Number
      05: AN Change Order Sequence Number
      06: DT Date
      07: AN Request Reference Number
      08: AN Contract Number
      09: AN Reference Identification
      10: DT Date
      11: DT Date
      12: ID Contract Type Code
      13: ID Security Level Code
      14: ID Acknowledgment Type
      15: ID Transaction Type Code
      16: ID Purchase Category
  BCT:
    name: Beginning Segment for Price/Sales Catalog
    required: [01]
    elements:
      01: ID Catalog Purpose Code
      02: AN Catalog Number
      03: AN Catalog Version Number
      04: AN Catalog Revision Number
      05: ID Unit or Basis for Measurement Code
      06: AN Catalog Number
      07: AN Catalog Version Number
      08: AN Catalog Revision Number
      09: AN Description
      10: ID Transaction Set Purpose Code
  BEG:
    name: Beginning Segment for Purchase Order
    required: [01, 02, 03, 05]
    elements:
      01: ID Transaction Set Purpose Code
      02: ID Purchase Order Type Code
      03: AN Purchase Order Number
      04: AN Release Number
      05: DT Date
      06: AN Contract Number
      07: ID Acknowledgment Type
      08: ID Invoice Type Code
      09: ID Contract Type Code
      10: ID Purchase Category
      11: ID Security Level Code
      12: ID Transaction Type Code
  BFR:
    name: Beginning Segment for Planning Schedule
    required: [01, 04, 05, 06, 08]
    elements:
      01: ID Transaction Set Purpose Code
      02: AN Reference Identification
      03: AN Release Number
      04: ID Schedule Type Qualifier
      05: ID Schedule Quantity Qualifier
      06: DT Date
      07: DT Date
      08: DT Date
      09: DT Date
      10: AN Contract Number
      11: AN Purchase Order Number
      12: ID Planning Schedule Type Code
      13: ID Action Code
  BGN:
    name: Beginning Segment
    required: [01, 02, 03]
    elements:
      01: ID Transaction Set Purpose Code
      02: AN Reference Identification
      03: DT Date
      04: TM Time
      05: ID Time Code
      06: AN Reference Identification
      07: ID Transaction Type Code
      08: ID Action Code
      09: ID Security Level Code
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
  BIG:
    name: Beginning Segment for Invoice
    required: [01, 02]
    elements:
      01: DT Date
      02: AN Invoice Number
      03: DT Date
      04: AN Purchase Order Number
      05: AN Release Number
      06: AN Change Order Sequence Number
      07: ID Transaction Type Code
      08: ID Transaction Set Purpose Code
      09: ID Action Code
      10: AN Invoice Number
  BIN:
    name: Binary Data
    required: [01, 02]
    elements:
      01: N0 Length of Binary Data
      02: B Binary Data
  BMG:
    name: Beginning Segment for Text Message
    required: [01]
    elements:
      01: ID Transaction Set Purpose Code
      02: AN Description
      03: ID Transaction Type Code
  BNX:
    name: Rail Shipment Information
    elements:
      01: ID Shipment Weight Code
      02: AN Referenced Pattern Identifier
      03: ID Billing Code
      04: N0 Repetitive Pattern Number
  BPR:
    name: Beginning Segment for Payment Order/Remittance Advice
    required: [01, 02, 03, 04]
    elements:
      01: ID Transaction Handling Code
      02: R Monetary Amount
      03: ID Credit/Debit Flag Code
      04: ID Payment Method Code
      05: ID Payment Format Code
      06: ID (DFI) ID Number Qualifier
      07: AN (DFI) Identification Number
      08: ID Account Number Qualifier
      09: AN Account Number
      10: AN Originating Company Identifier
      11: AN Originating Company Supplemental Code
      12: ID (DFI) ID Number Qualifier
      13: AN (DFI) Identification Number
      14: ID Account Number Qualifier
      15: AN Account Number
      16: DT Date
      17: ID Business Function Code
      18: ID (DFI) ID Number Qualifier
      19: AN (DFI) Identification Number
      20: ID Account Number Qualifier
      21: AN Account Number
  BPT:
    name: Beginning Segment for Product Transfer and Resale
    required: [01, 03]
    elements:
      01: ID Transaction Set Purpose Code
      02: AN Reference Identification
      03: DT Date
      04: ID Report Type Code
      05: ID Price Multiplier Qualifier
      06: R Multiplier
      07: ID Action Code
      08: TM Time
      09: AN Reference Identification
      10: ID Security Level Code
  BSN:
    name: Beginning Segment for Ship Notice
    required: [01, 02, 03, 04]
    elements:
      01: ID Transaction Set Purpose Code
      02: AN Shipment Identification
      03: DT Date
      04: TM Time
      05: ID Hierarchical Structure Code
      06: ID Transaction Type Code
      07: ID Status Reason Code
  BSS:
    name: Beginning Segment for Shipping Schedule/Production Sequence
    required: [01, 02, 03, 04, 05, 06]
    elements:
      01: ID Transaction Set Purpose Code
      02: AN Reference Identification
      03: DT Date
      04: ID Schedule Type Qualifier
      05: DT Date
      06: DT Date
      07: AN Release Number
      08: AN Reference Identification
      09: AN Contract Number
      10: AN Purchase Order Number
      11: ID Schedule Quantity Qualifier
  C2:
    name: Bank ID
    required: [01, 02, 03]
    elements:
      01: ID Bank Client Code
      02: ID Identification Code Qualifier
      03: AN Identification Code
      04: AN Client Bank Number
      05: AN Bank Account Number
      06: ID Payment Method Code
      07: DT Date
  C3:
    name: Currency
    required: [01]
    elements:
      01: ID Currency Code
      02: R Exchange Rate
      03: ID Currency Code
      04: ID Currency Code
  CAD:
    name: Carrier Detail
    elements:
      01: ID Transportation Method/Type Code
      02: AN Equipment Initial
      03: AN Equipment Number
      04: ID Standard Carrier Alpha Code
      05: AN Routing
      06: ID Shipment/Order Status Code
      07: ID Reference Identification Qualifier
      08: AN Reference Identification
      09: ID Service Level Code
  CB1:
    name: Contract and Cost Accounting Standards Data
    required: [01]
    elements:
      01: ID Acquisition Data Code
      02: ID Financing Type Code
  CD3:
    name: Carton (Package) Detail
    elements:
      01: ID Weight Qualifier
      02: R Weight
      03: AN Zone
      04: N1 Service Standard
      05: ID Service Level Code
      06: ID Pick-up or Delivery Code
      07: ID Rate/Value Qualifier
      08: N2 Charge
      09: ID Rate/Value Qualifier
      10: N2 Charge
      11: ID Service Level Code
      12: ID Service Level Code
      13: ID Payment Method Code
      14: ID Country Code
  CDD:
    name: Credit/Debit Adjustment Detail
    required: [01, 02]
    elements:
      01: ID Adjustment Reason Code
      02: ID Credit/Debit Flag Code
      03: AN Assigned Identification
      04: N2 Amount
      05: ID Yes/No Condition or Response Code
      06: AN Price Bracket Identifier
      07: R Credit/Debit Quantity
      08: ID Unit or Basis for Measurement Code
      09: R Unit Price Difference
      10: ID Price Identifier Code
      11: R Unit Price
      12: ID Price Identifier Code
      13: R Unit Price
  CLD:
    name: Load Detail
    required: [01, 02]
    elements:
      01: N0 Number of Loads
      02: R Number of Units Shipped
      03: AN Packaging Code
      04: R Size
      05: ID Unit or Basis for Measurement Code
  CN1:
    name: Contract Information
    required: [01]
    elements:
      01: ID Contract Type Code
      02: R Monetary Amount
      03: R Percent
      04: AN Reference Identification
      05: R Terms Discount Percent
      06: AN Version Identifier
  CRC:
    name: Conditions Indicator
    required: [01, 02, 03]
    elements:
      01: ID Code Category
      02: ID Yes/No Condition or Response Code
      03: ID Condition Indicator
      04: ID Condition Indicator
      05: ID Condition Indicator
      06: ID Condition Indicator
      07: ID Condition Indicator
  CRD:
    name: Content Reporting Detail
    required: [01]
    elements:
      01: ID Country Code
      02: ID Amount Qualifier Code
      03: R Monetary Amount
      04: N0 Percent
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
  CSH:
    name: Sales Requirements
    elements:
      01: ID Sales Requirement Code
      02: ID Action Code
      03: N2 Amount
      04: AN Account Number
      05: DT Date
      06: ID Agency Qualifier Code
      07: ID Special Services Code
      08: ID Product/Service Substitution Code
      09: R Percent
      10: ID Percent Qualifier
  CTB:
    name: Restrictions/Conditions
    required: [01]
    elements:
      01: ID Restrictions/Conditions Qualifier
      02: AN Description
      03: ID Quantity Qualifier
      04: R Quantity
      05: ID Amount Qualifier Code
      06: N2 Amount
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
  CTX:
    name: Context
    required: [01]
    repeats: [01]
    elements:
      01: C998
      02: ID Segment ID Code
      03: N0 Segment Position in Transaction Set
      04: AN Loop Identifier Code
      05: C030
      06: C999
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
  DED:
    name: Deductions
    required: [01, 02, 03, 04, 05, 06]
    elements:
      01: ID Type of Deduction
      02: AN Reference Identification
      03: DT Date
      04: N2 Amount
      05: AN Reference Identification
      06: ID Yes/No Condition or Response Code
      07: AN Name
      08: AN Reference Identification
      09: ID Yes/No Condition or Response Code
  DIS:
    name: Discount Detail
    required: [01, 02, 03, 04, 05]
    elements:
      01: ID Discount Terms Type Code
      02: ID Discount Base Qualifier
      03: R Discount Base Value
      04: ID Discount Control Limit Qualifier
      05: N0 Discount Control Limit
      06: N0 Discount Control Limit
  DMG:
    name: Demographic Information
    elements:
      01: ID Date Time Period Format Qualifier
      02: AN Date Time Period
      03: ID Gender Code
      04: ID Marital Status Code
      05: ID Race or Ethnicity Code
      06: ID Citizenship Status Code
      07: ID Country Code
      08: ID Basis of Verification Code
      09: R Quantity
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
  DTP:
    name: Date or Time or Period
    required: [01, 02, 03]
    elements:
      01: ID Date/Time Qualifier
      02: ID Date Time Period Format Qualifier
      03: AN Date Time Period
  EFI:
    name: Electronic Format Identification
    required: [01]
    elements:
      01: ID Security Level Code
      02: AN Free-Form Message Text
      03: ID Security Technique Code
      04: AN Version Identifier
      05: AN Program Identifier
      06: AN Version Identifier
      07: AN Interchange Format
      08: AN Version Identifier
      09: AN Compression Technique
      10: AN Drawing Sheet Size Code
      11: AN File Name
      12: AN Block Type
      13: N0 Record Length
      14: N0 Block Length
      15: AN Version Identifier
      16: ID Filter ID Code
  EMS:
    name: Employment Position
    elements:
      01: AN Description
      02: ID Employment Class Code
      03: ID Occupation Code
      04: ID Employment Status Code
      05: ID Reference Identification Qualifier
      06: AN Reference Identification
      07: AN Reference Identification
  ENT:
    name: Entity
    elements:
      01: N0 Assigned Number
      02: ID Entity Identifier Code
      03: ID Identification Code Qualifier
      04: AN Identification Code
      05: ID Entity Identifier Code
      06: ID Identification Code Qualifier
      07: AN Identification Code
      08: ID Reference Identification Qualifier
      09: AN Reference Identification
  ETD:
    name: Excess Transportation Detail
    required: [01, 02]
    elements:
      01: ID Excess Transportation Reason Code
      02: ID Excess Transportation Responsibility Code
      03: ID Reference Identification Qualifier
      04: AN Reference Identification
      05: ID Returnable Container Freight Payment Responsibility Code
  FA1:
    name: Type of Financial Accounting Data
    required: [01]
    elements:
      01: ID Agency Qualifier Code
      02: ID Service, Promotion, Allowance, or Charge Code
      03: ID Allowance or Charge Indicator
  FA2:
    name: Accounting Data
    required: [01, 02]
    elements:
      01: ID Breakdown Structure Detail Code
      02: AN Financial Information Code
  FOB:
    name: F.O.B. Related Instructions
    required: [01]
    elements:
      01: ID Shipment Method of Payment
      02: ID Location Qualifier
      03: AN Description
      04: ID Transportation Terms Qualifier Code
      05: ID Transportation Terms Code
      06: ID Location Qualifier
      07: AN Description
      08: ID Risk of Loss Code
      09: AN Description
  FST:
    name: Forecast Schedule
    required: [01, 02, 03, 04]
    elements:
      01: R Quantity
      02: ID Forecast Qualifier
      03: ID Forecast Timing Qualifier
      04: DT Date
      05: DT Date
      06: ID Date/Time Qualifier
      07: TM Time
      08: ID Reference Identification Qualifier
      09: AN Reference Identification
      10: ID Planning Schedule Type Code
  G01:
    name: Invoice Identification
    required: [01, 02]
    elements:
      01: DT Date
      02: AN Invoice Number
      03: DT Date
      04: AN Purchase Order Number
      05: AN Vendor Order Number
      06: AN Master Reference (Link) Number
      07: N0 Link Sequence Number
      08: ID Transaction Type Code
  G08:
    name: Pallet Receipt Disposition
    elements:
      01: N0 Quantity of Pallets Received
      02: N0 Quantity of Pallets Returned
      03: R Quantity Contested
      04: ID Receiving Condition Code
  G17:
    name: Item Detail - Invoice
    required: [01, 02]
    elements:
      01: R Quantity Invoiced
      02: ID Unit or Basis for Measurement Code
      03: R Item List Cost
      04: AN U.P.C. Case Code
      05: ID Product/Service ID Qualifier
      06: AN Product/Service ID
      07: ID Product/Service ID Qualifier
      08: AN Product/Service ID
      09: AN Price Bracket Identifier
      10: R Number of Units Shipped
      11: ID Unit or Basis for Measurement Code
      12: AN Price List Number
      13: AN Price List Issue Number
      14: R Monetary Amount
  G19:
    name: Line Item Detail - Quantity/Unit of Measure/Price Differences
    elements:
      01: R Number of Units Shipped
      02: ID Unit or Basis for Measurement Code
      03: R Quantity Difference
      04: ID Shipment/Order Status Code
      05: ID Price Reason Code
      06: ID Terms Exception Code
      07: AN U.P.C. Case Code
      08: ID Product/Service ID Qualifier
      09: AN Product/Service ID
  G20:
    name: Item Packing Detail
    elements:
      01: N0 Pack
      02: R Size
      03: ID Unit or Basis for Measurement Code
      04: R Weight
      05: ID Unit or Basis for Measurement Code
      06: R Volume
      07: ID Unit or Basis for Measurement Code
      08: AN Color
      09: N0 Inner Pack
  G23:
    name: Terms of Sale
    required: [01, 02]
    elements:
      01: ID Terms Type Code
      02: ID Terms Basis Date Code
      03: DT Terms Start Date
      04: ID Terms Due Date Qualifier
      05: R Terms Discount Percent
      06: DT Terms Discount Due Date
      07: N0 Terms Discount Days Due
      08: DT Terms Net Due Date
      09: N0 Terms Net Days
      10: N2 Terms Discount Amount
      11: N2 Discounted Amount Due
      12: N2 Amount Subject to Terms Discount
      13: N2 Installment Total Invoice Amount Due
      14: R Percent of Invoice Payable
      15: AN Free Form Message
      16: N0 Installment Group Indicator
  G25:
    name: F.O.B. Information
    required: [01, 02]
    elements:
      01: ID Shipment Method of Payment
      02: ID F.O.B. Point Code
      03: AN F.O.B. Point
  G26:
    name: Pricing Conditions
    required: [01]
    elements:
      01: ID Price Condition Code
      02: ID Date Qualifier
      03: DT Date
      04: ID Quantity Basis
      05: R Quantity
      06: ID Unit or Basis for Measurement Code
  G27:
    name: Carrier Detail
    required: [01]
    elements:
      01: ID Transportation Method/Type Code
      02: AN Equipment Initial
      03: AN Equipment Number
      04: ID Standard Carrier Alpha Code
      05: AN Routing
      06: ID Shipment/Order Status Code
  G31:
    name: Total Invoice Quantity
    required: [01, 02]
    elements:
      01: R Number of Units Shipped
      02: ID Unit or Basis for Measurement Code
      03: R Weight
      04: ID Unit or Basis for Measurement Code
      05: R Volume
      06: ID Unit or Basis for Measurement Code
      07: R Order Sizing Factor
      08: AN Price Bracket Identifier
      09: ID Payment Method Code
      10: R Quantity
      11: R Weight
  G33:
    name: Total Dollars Summary
    required: [01]
    elements:
      01: N2 Amount
  G36:
    name: Price List Reference
    required: [01, 03]
    elements:
      01: AN Price List Number
      02: AN Price List Issue Number
      03: DT Date
      04: ID Price Condition Applies Code
  G39:
    name: Item Characteristics - Vendor's Selling Unit
    elements:
      01: AN U.P.C. Case Code
      02: ID Product/Service ID Qualifier
      03: AN Product/Service ID
      04: ID Special Handling Code
      05: R Unit Weight
      06: ID Weight Qualifier
      07: ID Weight Unit Code
      08: R Height
      09: ID Unit or Basis for Measurement Code
      10: R Width
      11: ID Unit or Basis for Measurement Code
      12: R Length
      13: ID Unit or Basis for Measurement Code
      14: R Volume
      15: ID Unit or Basis for Measurement Code
      16: N0 Pallet Block and Tiers
      17: N0 Pack
      18: R Size
      19: ID Unit or Basis for Measurement Code
      20: AN Color
      21: R Order Sizing Factor
      22: ID Alternate Tiers per Pallet
      23: ID Product/Service ID Qualifier
      24: AN Product/Service ID
      25: ID Weight Qualifier
      26: R Unit Weight
      27: N0 Inner Pack
      28: AN Packaging Code
  G40:
    name: Bracket Price
    required: [02]
    elements:
      01: AN Price Bracket Identifier
      02: R Item List Cost - New
      03: R Item List Cost - Old
      04: AN Free-form Description
      05: N2 Suggested Retail - New
      06: N2 Suggested Retail - Old
      07: ID Unit or Basis for Measurement Code
      08: ID Price Identifier Code
      09: N0 Number
  G43:
    name: Promotion/Price List Area
    required: [01]
    elements:
      01: ID Market Area Code Qualifier
      02: AN Market Area Code Identifier
      03: AN Description
      04: ID Transaction Set Purpose Code
  G50:
    name: Purchase Order Identification
    required: [01, 02, 03]
    elements:
      01: ID Order Status Code
      02: DT Date
      03: AN Purchase Order Number
      04: ID Tax Exempt Code
      05: AN Master Reference (Link) Number
      06: N0 Link Sequence Number
      07: ID Purchase Order Type Code
  G53:
    name: Maintenance Type
    required: [01]
    elements:
      01: ID Maintenance Type Code
  G54:
    name: Module Description
    required: [01, 02]
    elements:
      01: R Quantity
      02: ID Unit or Basis for Measurement Code
      03: AN U.P.C. Case Code
      04: ID Product/Service ID Qualifier
      05: AN Product/Service ID
      06: AN Free-form Description
  G55:
    name: Item Characteristics - Consumer Unit
    required: [01, 02]
    elements:
      01: ID Product/Service ID Qualifier
      02: AN Product/Service ID
      03: ID Product/Service ID Qualifier
      04: AN Product/Service ID
      05: R Height
      06: ID Unit or Basis for Measurement Code
      07: R Width
      08: ID Unit or Basis for Measurement Code
      09: R Length
      10: ID Unit or Basis for Measurement Code
      11: R Volume
      12: ID Unit or Basis for Measurement Code
      13: N0 Pack
      14: R Size
      15: ID Unit or Basis for Measurement Code
      16: AN Cash Register Item Description
      17: AN Cash Register Item Description
      18: ID Coupon Family Code
      19: N0 Dated Product Number of Days
      20: R Deposit Value
      21: ID Yes/No Condition or Response Code
      22: AN Color
      23: R Unit Weight
      24: ID Weight Qualifier
      25: ID Weight Unit Code
      26: R Unit Weight
      27: ID Weight Qualifier
      28: ID Weight Unit Code
      29: ID Product/Service ID Qualifier
      30: AN Product/Service ID
      31: AN Free-form Description
      32: N0 Inner Pack
      33: AN Packaging Code
  G61:
    name: Contact
    required: [01, 02]
    elements:
      01: ID Contact Function Code
      02: AN Name
      03: ID Communication Number Qualifier
      04: AN Communication Number
      05: AN Contact Inquiry Reference
  G62:
    name: Date/Time
    elements:
      01: ID Date Qualifier
      02: DT Date
      03: ID Time Qualifier
      04: TM Time
      05: ID Time Code
  G66:
    name: Transportation Instructions
    elements:
      01: ID Shipment Method of Payment
      02: ID Transportation Method/Type Code
      03: ID Pallet Exchange Code
      04: ID Unit Load Option Code
      05: AN Routing
      06: ID F.O.B. Point Code
      07: AN F.O.B. Point
  G68:
    name: Line Item Detail - Product
    required: [01, 02]
    elements:
      01: R Quantity Ordered
      02: ID Unit or Basis for Measurement Code
      03: R Item List Cost
      04: AN U.P.C. Case Code
      05: ID Product/Service ID Qualifier
      06: AN Product/Service ID
      07: ID Product/Service ID Qualifier
      08: AN Product/Service ID
      09: AN Price Bracket Identifier
      10: N4 Quantity Cost
      11: ID Unit or Basis for Measurement Code
      12: AN Price List Number
      13: AN Price List Issue Number
      14: N6 Pre-Price Quantity Designator
      15: R Retail Pre-Price
  G69:
    name: Line Item Detail - Description
    required: [01]
    elements:
      01: AN Free-form Description
  G70:
    name: Line Item Detail - Miscellaneous
    elements:
      01: N0 Pack
      02: R Size
      03: ID Unit or Basis for Measurement Code
      04: ID Purchase Order Instruction Code
      05: ID Price Reason Code
      06: ID Terms Exception Code
      07: ID Tax Exempt Code
      08: AN Color
      09: N0 Pallet Block and Tiers
      10: N0 Inner Pack
  G72:
    name: Allowance or Charge
    required: [01, 02]
    elements:
      01: ID Allowance or Charge Code
      02: ID Allowance or Charge Method of Handling Code
      03: AN Allowance or Charge Number
      04: AN Exception Number
      05: R Allowance or Charge Rate
      06: R Allowance or Charge Quantity
      07: ID Unit or Basis for Measurement Code
      08: N2 Allowance or Charge Total Amount
      09: R Percent
      10: R Dollar Basis For Percent
      11: AN Option Number
  G73:
    name: Allowance or Charge Description
    required: [01]
    elements:
      01: AN Free-form Description
  G76:
    name: Total Purchase Order
    required: [01, 02]
    elements:
      01: R Quantity Ordered
      02: ID Unit or Basis for Measurement Code
      03: R Weight
      04: ID Unit or Basis for Measurement Code
      05: R Volume
      06: ID Unit or Basis for Measurement Code
      07: R Order Sizing Factor
      08: N2 Amount
      09: AN Price Bracket Identifier
      10: ID Payment Method Code
  G93:
    name: Price Bracket Identification
    elements:
      01: AN Price Bracket Identifier
      02: R Quantity
      03: ID Unit or Basis for Measurement Code
      04: AN Free-form Description
      05: ID Transportation Method/Type Code
      06: ID Price Identifier Code
      07: ID Action Code
      08: ID Yes/No Condition or Response Code
  G95:
    name: Performance Requirements
    required: [02]
    elements:
      01: ID Promotion Condition Qualifier
      02: ID Promotion Condition Code
      03: N0 Assigned Number
      04: R Quantity
      05: ID Unit or Basis for Measurement Code
      06: AN Description
      07: N0 Number
  GF:
    name: Furnished Goods and Services
    elements:
      01: ID Reference Identification Qualifier
      02: AN Reference Identification
      03: AN Contract Number
      04: R Monetary Amount
      05: ID Reference Identification Qualifier
      06: AN Reference Identification
      07: AN Release Number
      08: ID Reference Identification Qualifier
      09: AN Reference Identification
  H1:
    name: Hazardous Material
    required: [01]
    elements:
      01: AN Hazardous Material Code
      02: AN Hazardous Material Class Code
      03: ID Hazardous Material Code Qualifier
      04: AN Hazardous Material Description
      05: AN Hazardous Material Contact
      06: AN Hazardous Materials Page
      07: N0 Flashpoint Temperature
      08: ID Unit or Basis for Measurement Code
      09: ID Packing Group Code
  H2:
    name: Additional Hazardous Material Description
    required: [01]
    elements:
      01: AN Hazardous Material Description
      02: AN Hazardous Material Classification
  H3:
    name: Special Handling Instructions
    elements:
      01: ID Special Handling Code
      02: AN Special Handling Description
      03: ID Protective Service Code
      04: ID Vent Instruction Code
      05: ID Tariff Application Code
  H6:
    name: Special Services
    elements:
      01: ID Special Services Code
      02: ID Special Services Code
      03: N0 Quantity of Pallets Shipped
      04: ID Pallet Exchange Code
      05: R Weight
      06: ID Weight Unit Code
      07: ID Pick-up or Delivery Code
  HL:
    name: Hierarchical Level
    required: [01, 03]
    elements:
      01: AN Hierarchical ID Number
      02: AN Hierarchical Parent ID Number
      03: ID Hierarchical Level Code
      04: ID Hierarchical Child Code
  IN2:
    name: Individual Name Structure Components
    required: [01, 02]
    elements:
      01: ID Name Component Qualifier
      02: AN Name
  INC:
    name: Installment Information
    required: [01, 02, 03, 04]
    elements:
      01: ID Terms Type Code
      02: C001
      03: R Quantity
      04: R Quantity
      05: R Monetary Amount
  INV:
    name: Investment Vehicle Selection
    required: [01]
    elements:
      01: AN Description
      02: R Percent
      03: R Monetary Amount
      04: R Quantity
      05: ID State or Province Code
      06: AN Description
      07: R Monetary Amount
  ISS:
    name: Invoice Shipment Summary
    elements:
      01: R Number of Units Shipped
      02: ID Unit or Basis for Measurement Code
      03: R Weight
      04: ID Unit or Basis for Measurement Code
      05: R Volume
      06: ID Unit or Basis for Measurement Code
      07: R Quantity
      08: R Weight
  IT1:
    name: Baseline Item Data (Invoice)
    elements:
      01: AN Assigned Identification
      02: R Quantity Invoiced
      03: ID Unit or Basis for Measurement Code
      04: R Unit Price
      05: ID Basis of Unit Price Code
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
  IT3:
    name: Additional Item Data
    elements:
      01: R Number of Units Shipped
      02: ID Unit or Basis for Measurement Code
      03: ID Shipment/Order Status Code
      04: R Quantity Difference
      05: ID Change Reason Code
  IT8:
    name: Conditions of Sale
    elements:
      01: ID Sales Requirement Code
      02: ID Action Code
      03: N2 Amount
      04: AN Account Number
      05: DT Date
      06: ID Agency Qualifier Code
      07: ID Product/Service Substitution Code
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
  ITA:
    name: Allowance, Charge or Service
    required: [01, 04]
    elements:
      01: ID Allowance or Charge Indicator
      02: ID Agency Qualifier Code
      03: ID Special Services Code
      04: ID Allowance or Charge Method of Handling Code
      05: AN Allowance or Charge Number
      06: R Allowance or Charge Rate
      07: N2 Allowance or Charge Total Amount
      08: ID Allowance/Charge Percent Qualifier
      09: R Percent
      10: R Quantity
      11: ID Unit or Basis for Measurement Code
      12: R Quantity
      13: AN Description
      14: ID Special Charge or Allowance Code
      15: AN Source Subqualifier
      16: ID Relationship Code
      17: ID Unit or Basis for Measurement Code
  ITD:
    name: Terms of Sale/Deferred Terms of Sale
    elements:
      01: ID Terms Type Code
      02: ID Terms Basis Date Code
      03: R Terms Discount Percent
      04: DT Terms Discount Due Date
      05: N0 Terms Discount Days Due
      06: DT Terms Net Due Date
      07: N0 Terms Net Days
      08: N2 Terms Discount Amount
      09: DT Terms Deferred Due Date
      10: N2 Deferred Amount Due
      11: R Percent of Invoice Payable
      12: AN Description
      13: N0 Day of Month
      14: ID Payment Method Code
      15: R Percent
  JIT:
    name: Just-In-Time Schedule
    required: [01, 02]
    elements:
      01: R Quantity
      02: TM Time
  K1:
    name: Remarks
    required: [01]
    elements:
      01: AN Free-Form Message
      02: AN Free-Form Message
  L0:
    name: Line Item - Quantity and Weight
    elements:
      01: N0 Lading Line Item Number
      02: R Billed/Rated-as Quantity
      03: ID Billed/Rated-as Qualifier
      04: R Weight
      05: ID Weight Qualifier
      06: R Volume
      07: ID Volume Unit Qualifier
      08: N0 Lading Quantity
      09: ID Packaging Form Code
      10: AN Dunnage Description
      11: ID Weight Unit Code
      12: ID Type of Service Code
      13: R Quantity
      14: ID Packaging Form Code
      15: ID Yes/No Condition or Response Code
  L1:
    name: Rate and Charges
    elements:
      01: N0 Lading Line Item Number
      02: R Freight Rate
      03: ID Rate/Value Qualifier
      04: N2 Charge
      05: N2 Advances
      06: N2 Prepaid Amount
      07: AN Rate Combination Point Code
      08: ID Special Charge or Allowance Code
      09: ID Rate Class Code
      10: ID Entitlement Code
      11: ID Charge Method of Payment
      12: AN Special Charge Description
      13: ID Tariff Application Code
      14: N2 Declared Value
      15: ID Rate/Value Qualifier
      16: ID Lading Liability Code
      17: R Billed/Rated-as Quantity
      18: ID Billed/Rated-as Qualifier
      19: R Percent
      20: ID Currency Code
      21: N2 Amount
  L11:
    name: Business Instructions and Reference Number
    elements:
      01: AN Reference Identification
      02: ID Reference Identification Qualifier
      03: AN Description
  L3:
    name: Total Weight and Charges
    elements:
      01: R Weight
      02: ID Weight Qualifier
      03: R Freight Rate
      04: ID Rate/Value Qualifier
      05: N2 Charge
      06: N2 Advances
      07: N2 Prepaid Amount
      08: ID Special Charge or Allowance Code
      09: R Volume
      10: ID Volume Unit Qualifier
      11: N0 Lading Quantity
      12: ID Weight Unit Code
      13: AN Tariff Number
      14: N2 Declared Value
      15: ID Rate/Value Qualifier
  L4:
    name: Measurement
    required: [01, 02, 03, 04]
    elements:
      01: R Length
      02: R Width
      03: R Height
      04: ID Measurement Unit Qualifier
      05: R Quantity
      06: AN Industry Code
  L5:
    name: Description, Marks and Numbers
    elements:
      01: N0 Lading Line Item Number
      02: AN Lading Description
      03: AN Commodity Code
      04: ID Commodity Code Qualifier
      05: AN Packaging Code
      06: AN Marks and Numbers
      07: ID Marks and Numbers Qualifier
      08: ID Commodity Code Qualifier
      09: AN Commodity Code
      10: ID Compartment ID Code
  L7:
    name: Tariff Reference
    elements:
      01: N0 Lading Line Item Number
      02: ID Tariff Agency Code
      03: AN Tariff Number
      04: AN Tariff Section
      05: AN Tariff Item Number
      06: N0 Tariff Item Part
      07: AN Freight Class Code
      08: AN Tariff Supplement Identifier
      09: AN Ex Parte
      10: DT Date
      11: AN Rate Basis Number
      12: AN Tariff Column
      13: N0 Tariff Distance
      14: ID Distance Qualifier
      15: AN City Name
      16: ID State or Province Code
  L9:
    name: Charge Detail
    required: [01, 02]
    elements:
      01: ID Special Charge or Allowance Code
      02: R Monetary Amount
  LAD:
    name: Lading Detail
    elements:
      01: ID Packaging Form Code
      02: N0 Lading Quantity
      03: ID Weight Unit Code
      04: R Unit Weight
      05: ID Weight Unit Code
      06: R Weight
      07: ID Product/Service ID Qualifier
      08: AN Product/Service ID
      09: ID Product/Service ID Qualifier
      10: AN Product/Service ID
      11: ID Product/Service ID Qualifier
      12: AN Product/Service ID
      13: AN Lading Description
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
  LEP:
    name: EPA Required Data
    elements:
      01: ID EPA Waste Stream Number Code
      02: ID Waste Characteristics Code
      03: ID State or Province Code
      04: AN Reference Identification
  LFG:
    name: Hazardous Information, Finished Goods
    required: [01, 02, 03, 04]
    elements:
      01: AN Description
      02: ID Hazardous Classification
      03: ID UN/NA Identification Code
      04: ID Hazardous Placard Notation
      05: ID Packing Group Code
      06: ID Hazardous Material Regulations Exception Code
  LFH:
    name: Freeform Hazardous Material Information
    required: [01, 02]
    elements:
      01: ID Hazardous Material Shipment Information Qualifier
      02: AN Hazardous Material Shipment Information
      03: AN Hazardous Material Shipment Information
      04: ID Hazard Zone Code
      05: ID Unit or Basis for Measurement Code
      06: R Quantity
      07: R Quantity
  LH1:
    name: Hazardous Identification Information
    required: [01, 02]
    elements:
      01: ID Unit or Basis for Measurement Code
      02: N0 Lading Quantity
      03: ID UN/NA Identification Code
      04: AN Hazardous Materials Page
      05: AN Commodity Code
      06: ID Unit or Basis for Measurement Code
      07: R Quantity
      08: ID Compartment ID Code
      09: ID Residue Indicator Code
      10: ID Packing Group Code
      11: AN Interim Hazardous Material Regulatory Number
  LH2:
    name: Hazardous Classification Information
    elements:
      01: ID Hazardous Classification
      02: ID Hazardous Class Qualifier
      03: ID Hazardous Placard Notation
      04: ID Hazardous Endorsement
      05: ID Reportable Quantity Code
      06: ID Unit or Basis for Measurement Code
      07: R Temperature
      08: ID Unit or Basis for Measurement Code
      09: R Temperature
      10: ID Unit or Basis for Measurement Code
      11: R Temperature
  LH3:
    name: Hazardous Material Shipping Name
    elements:
      01: AN Hazardous Material Shipping Name
      02: ID Hazardous Material Shipping Name Qualifier
      03: ID N.O.S. Indicator Code
      04: ID Yes/No Condition or Response Code
  LH4:
    name: Canadian Dangerous Requirements
    elements:
      01: AN Emergency Response Plan Number
      02: AN Communication Number
      03: ID Packing Group Code
      04: ID Subsidiary Classification
      05: ID Subsidiary Classification
      06: ID Subsidiary Classification
      07: ID Subsidiary Risk Indicator
      08: N0 Net Explosive Quantity
      09: AN Canadian Hazardous Notation
      10: ID Special Commodity Indicator Code
      11: AN Communication Number
      12: ID Unit or Basis for Measurement Code
  LH6:
    name: Hazardous Certification
    elements:
      01: AN Name
      02: ID Hazardous Certification Code
      03: AN Hazardous Certification Declaration
      04: AN Hazardous Certification Declaration
  LHE:
    name: Empty Equipment Hazardous Material Information
    required: [01, 02, 03, 04]
    elements:
      01: AN Hazardous Material Shipping Name
      02: ID Hazardous Placard Notation
      03: ID Reference Identification Qualifier
      04: AN Reference Identification
      05: ID Reportable Quantity Code
  LHR:
    name: Hazardous Material Identifying Reference Numbers
    required: [01, 02]
    elements:
      01: ID Reference Identification Qualifier
      02: AN Reference Identification
      03: DT Date
  LHT:
    name: Transborder Hazardous Requirements
    elements:
      01: ID Hazardous Classification
      02: ID Hazardous Placard Notation
      03: ID Hazardous Endorsement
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
  LOC:
    name: Location
    required: [01, 02]
    elements:
      01: ID Reference Identification Qualifier
      02: AN Reference Identification
      03: AN Description
      04: AN Reference Identification
      05: AN Category
      06: ID Reference Identification Qualifier
      07: AN Reference Identification
      08: AN Description
      09: AN Reference Identification
      10: R Measurement Value
      11: C001
      12: R Measurement Value
      13: C001
      14: R Measurement Value
      15: C001
      16: R Measurement Value
      17: C001
      18: R Measurement Value
      19: C001
      20: R Measurement Value
      21: C001
      22: ID Reference Identification Qualifier
      23: AN Reference Identification
      24: AN Description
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
  LX:
    name: Assigned Number
    required: [01]
    elements:
      01: N0 Assigned Number
  M7:
    name: Seal Numbers
    required: [01]
    elements:
      01: AN Seal Number
      02: AN Seal Number
      03: AN Seal Number
      04: AN Seal Number
      05: ID Entity Identifier Code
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
  MIT:
    name: Message Identification
    required: [01]
    elements:
      01: AN Reference Identification
      02: AN Description
      03: N0 Page Width
      04: N0 Page Length Lines
  MS1:
    name: Equipment, Shipment, or Real Property Location
    elements:
      01: AN City Name
      02: ID State or Province Code
      03: ID Country Code
      04: ID Longitude Code
      05: ID Latitude Code
      06: ID Direction Identifier Code
      07: ID Direction Identifier Code
  MS2:
    name: Equipment or Container Owner and Type
    elements:
      01: ID Standard Carrier Alpha Code
      02: AN Equipment Number
      03: ID Equipment Description Code
      04: N0 Equipment Number Check Digit
  MS3:
    name: Interline Information
    required: [01, 02]
    elements:
      01: ID Standard Carrier Alpha Code
      02: ID Routing Sequence Code
      03: AN City Name
      04: ID Transportation Method/Type Code
      05: ID State or Province Code
  MSG:
    name: Message Text
    required: [01]
    elements:
      01: AN Free-Form Message Text
      02: ID Printer Carriage Control Code
      03: N0 Number
  MTX:
    name: Text
    elements:
      01: ID Note Reference Code
      02: AN Message Text
      03: AN Message Text
      04: ID Printer Carriage Control Code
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
  N11:
    name: Store Number
    required: [01]
    elements:
      01: AN Store Number
      02: AN Location Identifier
      03: AN Reference Identification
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
  N7:
    name: Equipment Details
    required: [02]
    elements:
      01: AN Equipment Initial
      02: AN Equipment Number
      03: R Weight
      04: ID Weight Qualifier
      05: N0 Tare Weight
      06: N0 Weight Allowance
      07: N0 Dunnage
      08: R Volume
      09: ID Volume Unit Qualifier
      10: ID Ownership Code
      11: ID Equipment Description Code
      12: ID Standard Carrier Alpha Code
      13: AN Temperature Control
      14: AN Position
      15: N0 Equipment Length
      16: ID Tare Qualifier Code
      17: ID Weight Unit Code
      18: N0 Equipment Number Check Digit
      19: ID Type of Service Code
      20: R Height
      21: R Width
      22: ID Equipment Type
      23: ID Standard Carrier Alpha Code
      24: ID Car Type Code
  N7A:
    name: Accessorial Equipment Details
    elements:
      01: ID Load or Device Code
      02: R Length
      03: R Diameter
      04: ID Hose Type Code
      05: R Diameter
      06: R Diameter
      07: ID Inlet or Outlet Material Type Code
      08: ID Inlet or Outlet Fitting Type Code
      09: ID Miscellaneous Equipment Code
  N7B:
    name: Additional Equipment Details
    elements:
      01: N0 Number of Tank Compartments
      02: ID Loading or Discharge Location Code
      03: ID Vessel Material Code
      04: ID Gasket Type Code
      05: ID Trailer Lining Type Code
      06: AN Reference Identification
  N9:
    name: Reference Identification
    required: [01]
    elements:
      01: ID Reference Identification Qualifier
      02: AN Reference Identification
      03: AN Free-form Description
      04: DT Date
      05: TM Time
      06: ID Time Code
      07: C040
  NM1:
    name: Individual or Organizational Name
    required: [01, 02]
    elements:
      01: ID Entity Identifier Code
      02: ID Entity Type Qualifier
      03: AN Name Last or Organization Name
      04: AN Name First
      05: AN Name Middle
      06: AN Name Prefix
      07: AN Name Suffix
      08: ID Identification Code Qualifier
      09: AN Identification Code
      10: ID Entity Relationship Code
      11: ID Entity Identifier Code
  NTE:
    name: Note/Special Instruction
    required: [02]
    elements:
      01: ID Note Reference Code
      02: AN Description
  NX2:
    name: Location ID Component
    required: [01, 02]
    elements:
      01: ID Address Component Qualifier
      02: AN Address Information
      03: ID County Designator
  OID:
    name: Order Identification Detail
    elements:
      01: AN Reference Identification
      02: AN Purchase Order Number
      03: AN Reference Identification
      04: ID Unit or Basis for Measurement Code
      05: R Quantity
      06: ID Weight Unit Code
      07: R Weight
      08: ID Volume Unit Qualifier
      09: R Volume
  OTI:
    name: Original Transaction Identification
    required: [01, 02, 03]
    elements:
      01: ID Application Acknowledgment Code
      02: ID Reference Identification Qualifier
      03: AN Reference Identification
      04: AN Application Sender's Code
      05: AN Application Receiver's Code
      06: DT Date
      07: TM Time
      08: N0 Group Control Number
      09: AN Transaction Set Control Number
      10: ID Transaction Set Identifier Code
      11: AN Version / Release / Industry Identifier Code
      12: ID Transaction Set Purpose Code
      13: ID Transaction Type Code
      14: ID Application Type
      15: ID Action Code
      16: ID Transaction Handling Code
      17: ID Status Reason Code
  PAL:
    name: Pallet Information
    elements:
      01: ID Pallet Type Code
      02: N0 Pallet Tiers
      03: N0 Pallet Blocks
      04: N0 Pack
      05: R Unit Weight
      06: ID Unit or Basis for Measurement Code
      07: R Length
      08: R Width
      09: R Height
      10: ID Unit or Basis for Measurement Code
      11: R Gross Weight per Pack
      12: ID Unit or Basis for Measurement Code
      13: R Gross Volume per Pack
      14: ID Unit or Basis for Measurement Code
      15: ID Pallet Exchange Code
      16: N0 Inner Pack
  PAM:
    name: Period Amount
    elements:
      01: ID Quantity Qualifier
      02: R Quantity
      03: C001
      04: ID Amount Qualifier Code
      05: R Monetary Amount
      06: ID Unit of Time Period or Interval
      07: ID Date/Time Qualifier
      08: DT Date
      09: TM Time
      10: ID Date/Time Qualifier
      11: DT Date
      12: TM Time
      13: ID Percent Qualifier
      14: R Percent
      15: ID Yes/No Condition or Response Code
  PCT:
    name: Percent Amounts
    required: [01, 02]
    elements:
      01: ID Percent Qualifier
      02: R Percent
  PD:
    name: Pricing Data
    required: [01, 02, 03, 04, 05]
    elements:
      01: ID Unit of Time Period or Interval
      02: DT Date
      03: C001
      04: R Quantity
      05: AN Name
      06: AN Description
      07: ID Breakdown Structure Detail Code
      08: AN Reference Identification
      09: AN Description
      10: ID Proposal Data Detail Identifier Code
  PDD:
    name: Pricing Data Detail
    required: [01]
    elements:
      01: AN Assigned Identification
      02: R Quantity
      03: R Monetary Amount
      04: R Percent
      05: ID Proposal Data Detail Identifier Code
  PEN:
    name: Pension Information
    required: [01]
    elements:
      01: ID Transaction Type Code
      02: R Monetary Amount
      03: ID Contribution Code
      04: R Percent
      05: AN Special Processing Type
      06: AN Account Number
      07: N0 Number
      08: ID Loan Type Code
      09: ID Maintenance Type Code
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
  PKL:
    name: Multi-Pack Configuration
    required: [01, 02, 03, 04]
    elements:
      01: ID Product/Service ID Qualifier
      02: AN Product/Service ID
      03: ID Unit or Basis for Measurement Code
      04: R Quantity
      05: R Height
      06: R Width
      07: R Item Depth
      08: ID Unit or Basis for Measurement Code
      09: R Gross Weight per Pack
      10: ID Unit or Basis for Measurement Code
      11: R Gross Volume per Pack
      12: ID Unit or Basis for Measurement Code
      13: ID Yes/No Condition or Response Code
  PLD:
    name: Pallet Information
    required: [01]
    elements:
      01: N0 Quantity of Pallets Shipped
      02: ID Pallet Exchange Code
      03: ID Weight Unit Code
      04: R Weight
  PO1:
    name: Baseline Item Data
    elements:
      01: AN Assigned Identification
      02: R Quantity Ordered
      03: ID Unit or Basis for Measurement Code
      04: R Unit Price
      05: ID Basis of Unit Price Code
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
  PO3:
    name: Additional Item Detail
    required: [01, 06, 07]
    elements:
      01: ID Change Reason Code
      02: DT Date
      03: ID Price Identifier Code
      04: R Unit Price
      05: ID Basis of Unit Price Code
      06: R Quantity
      07: ID Unit or Basis for Measurement Code
      08: AN Description
  PO4:
    name: Item Physical Details
    elements:
      01: N0 Pack
      02: R Size
      03: ID Unit or Basis for Measurement Code
      04: AN Packaging Code
      05: ID Weight Qualifier
      06: R Gross Weight per Pack
      07: ID Unit or Basis for Measurement Code
      08: R Gross Volume per Pack
      09: ID Unit or Basis for Measurement Code
      10: R Length
      11: R Width
      12: R Height
      13: ID Unit or Basis for Measurement Code
      14: N0 Inner Pack
      15: ID Surface/Layer/Position Code
      16: AN Assigned Identification
      17: AN Assigned Identification
      18: N0 Number
  POC:
    name: Line Item Change
    required: [02]
    elements:
      01: AN Assigned Identification
      02: ID Change or Response Type Code
      03: R Quantity Ordered
      04: R Quantity Left to Receive
      05: C001
      06: R Unit Price
      07: ID Basis of Unit Price Code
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
  POD:
    name: Proof of Delivery
    required: [01, 03]
    elements:
      01: DT Date
      02: TM Time
      03: AN Name
  PRF:
    name: Purchase Order Reference
    required: [01]
    elements:
      01: AN Purchase Order Number
      02: AN Release Number
      03: AN Change Order Sequence Number
      04: DT Date
      05: AN Assigned Identification
      06: AN Contract Number
      07: ID Purchase Order Type Code
  PRS:
    name: Part Release Status
    required: [01]
    elements:
      01: ID Part Release Status Code
      02: AN Description
  PSA:
    name: Partner Share Accounting
    required: [01, 02, 03]
    elements:
      01: ID Identification Code Qualifier
      02: AN Identification Code
      03: R Owners Share
      04: R Monetary Amount
      05: ID Amount Qualifier Code
  PTD:
    name: Product Transfer and Resale Detail
    required: [01]
    elements:
      01: ID Product Transfer Type Code
      02: ID Price Multiplier Qualifier
      03: R Multiplier
      04: ID Reference Identification Qualifier
      05: AN Reference Identification
      06: ID Product Transfer Movement Type Code
  PWK:
    name: Paperwork
    required: [01]
    elements:
      01: ID Report Type Code
      02: ID Report Transmission Code
      03: N0 Report Copies Needed
      04: ID Entity Identifier Code
      05: ID Identification Code Qualifier
      06: AN Identification Code
      07: AN Description
      08: C002
      09: ID Request Category Code
  PYD:
    name: Payroll Deduction
    required: [01]
    elements:
      01: R Monetary Amount
      02: ID Frequency Code
      03: ID Tax Treatment Code
      04: ID Deduction Type Code
      05: AN Description
  Q7:
    name: Lading Exception Status
    required: [01]
    elements:
      01: ID Lading Exception Code
      02: ID Packaging Form Code
      03: N0 Lading Quantity
  QTY:
    name: Quantity
    required: [01]
    elements:
      01: ID Quantity Qualifier
      02: R Quantity
      03: C001
      04: AN Free-Form Message
  R2:
    name: Route Information
    required: [01, 02]
    elements:
      01: ID Standard Carrier Alpha Code
      02: ID Routing Sequence Code
      03: AN City Name
      04: ID Standard Point Location Code
      05: ID Intermodal Service Code
      06: ID Transportation Method/Type Code
      07: ID Intermediate Switch Carrier
      08: ID Intermediate Switch Carrier
      09: AN Invoice Number
      10: DT Date
      11: AN Free-form Description
      12: ID Type of Service Code
      13: AN Route Description
  R3:
    name: Route Information - Motor
    required: [01, 02]
    elements:
      01: ID Standard Carrier Alpha Code
      02: ID Routing Sequence Code
      03: AN City Name
      04: ID Transportation Method/Type Code
      05: ID Standard Point Location Code
      06: AN Invoice Number
      07: DT Date
      08: N2 Amount
      09: AN Free-form Description
      10: ID Service Level Code
      11: ID Service Level Code
      12: ID Service Level Code
  R4:
    name: Port or Terminal
    required: [01]
    elements:
      01: ID Port or Terminal Function Code
      02: ID Location Qualifier
      03: AN Location Identifier
      04: AN Port Name
      05: ID Country Code
      06: AN Terminal Name
      07: AN Pier Number
      08: ID State or Province Code
  RDM:
    name: Remittance Delivery Method
    required: [01]
    elements:
      01: ID Report Transmission Code
      02: AN Name
      03: AN Communication Number
      04: C040
      05: C040
  RED:
    name: Related Data
    required: [01]
    elements:
      01: AN Description
      02: ID Related Data Identification Code
      03: ID Agency Qualifier Code
      04: AN Source Subqualifier
      05: ID Code List Qualifier Code
      06: AN Industry Code
  REF:
    name: Reference Identification
    required: [01]
    elements:
      01: ID Reference Identification Qualifier
      02: AN Reference Identification
      03: AN Description
      04: C040
  RMR:
    name: Remittance Advice Accounts Receivable Open Item Reference
    elements:
      01: ID Reference Identification Qualifier
      02: AN Reference Identification
      03: ID Payment Action Code
      04: R Monetary Amount
      05: R Monetary Amount
      06: R Monetary Amount
      07: ID Adjustment Reason Code
      08: R Monetary Amount
  RPA:
    name: Rate Amounts or Percents
    required: [01]
    elements:
      01: ID Rate or Value Type Code
      02: R Monetary Amount
      03: R Rate
      04: C001
      05: R Percent
  RYL:
    name: Royalty Payment
    required: [01]
    elements:
      01: N0 Assigned Number
      02: AN Name Last or Organization Name
      03: ID Identification Code Qualifier
      04: AN Identification Code
  S5:
    name: Stop-Off Details
    required: [01, 02]
    elements:
      01: N0 Stop Sequence Number
      02: ID Stop Reason Code
      03: R Weight
      04: ID Weight Unit Code
      05: R Number of Units Shipped
      06: ID Unit or Basis for Measurement Code
      07: R Volume
      08: ID Volume Unit Qualifier
      09: AN Description
      10: ID Standard Point Location Code
      11: ID Accomplish Code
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
  SDP:
    name: Ship/Delivery Pattern
    required: [01, 02]
    elements:
      01: ID Ship/Delivery or Calendar Pattern Code
      02: ID Ship/Delivery Pattern Time Code
      03: ID Ship/Delivery or Calendar Pattern Code
      04: ID Ship/Delivery Pattern Time Code
      05: ID Ship/Delivery or Calendar Pattern Code
      06: ID Ship/Delivery Pattern Time Code
      07: ID Ship/Delivery or Calendar Pattern Code
      08: ID Ship/Delivery Pattern Time Code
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
  SHD:
    name: Shipment Detail
    elements:
      01: R Number of Units Shipped
      02: R Quantity Received
      03: ID Unit or Basis for Measurement Code
      04: R Weight
      05: ID Unit or Basis for Measurement Code
      06: R Volume
      07: ID Unit or Basis for Measurement Code
      08: R Order Sizing Factor
      09: AN Price Bracket Identifier
      10: ID Transportation Method/Type Code
      11: ID Standard Carrier Alpha Code
      12: ID Shipment/Order Status Code
      13: ID Reference Identification Qualifier
      14: AN Reference Identification
  SHP:
    name: Shipped/Received Information
    elements:
      01: ID Quantity Qualifier
      02: R Quantity
      03: ID Date/Time Qualifier
      04: DT Date
      05: TM Time
      06: DT Date
      07: TM Time
  SI:
    name: Service Characteristic Identification
    required: [01, 02, 03]
    elements:
      01: ID Agency Qualifier Code
      02: ID Service Characteristics Qualifier
      03: AN Product/Service ID
      04: ID Service Characteristics Qualifier
      05: AN Product/Service ID
      06: ID Service Characteristics Qualifier
      07: AN Product/Service ID
      08: ID Service Characteristics Qualifier
      09: AN Product/Service ID
      10: ID Service Characteristics Qualifier
      11: AN Product/Service ID
      12: ID Service Characteristics Qualifier
      13: AN Product/Service ID
      14: ID Service Characteristics Qualifier
      15: AN Product/Service ID
      16: ID Service Characteristics Qualifier
      17: AN Product/Service ID
      18: ID Service Characteristics Qualifier
      19: AN Product/Service ID
      20: ID Service Characteristics Qualifier
      21: AN Product/Service ID
  SII:
    name: Sales Item Information
    required: [01, 02, 03, 04]
    elements:
      01: ID Product/Service ID Qualifier
      02: AN Product/Service ID
      03: R Quantity
      04: C001
      05: R Unit Price
      06: R Unit Price
      07: R Monetary Amount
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
  SN1:
    name: Item Detail (Shipment)
    required: [02, 03]
    elements:
      01: AN Assigned Identification
      02: R Number of Units Shipped
      03: ID Unit or Basis for Measurement Code
      04: R Quantity Shipped to Date
      05: R Quantity Ordered
      06: ID Unit or Basis for Measurement Code
      07: ID Returnable Container Load Make-Up Code
      08: ID Line Item Status Code
  SPI:
    name: Specification Identifier
    required: [01]
    elements:
      01: ID Security Level Code
      02: ID Reference Identification Qualifier
      03: AN Reference Identification
      04: AN Entity Title
      05: AN Entity Purpose
      06: ID Entity Status Code
      07: ID Transaction Set Purpose Code
      08: ID Report Type Code
      09: ID Security Level Code
      10: ID Agency Qualifier Code
      11: AN Source Subqualifier
      12: N0 Assigned Number
      13: ID Certification Type Code
      14: ID Proposal Data Detail Identifier Code
      15: ID Hierarchical Structure Code
  SPO:
    name: Shipment Purchase Order Detail
    required: [01]
    elements:
      01: AN Purchase Order Number
      02: AN Reference Identification
      03: ID Unit or Basis for Measurement Code
      04: R Quantity
      05: ID Weight Unit Code
      06: R Weight
      07: ID Application Error Condition Code
      08: AN Reference Identification
  SR:
    name: Requested Service Schedule
    elements:
      01: AN Assigned Identification
      02: AN Day Rotation
      03: TM Time
      04: TM Time
      05: AN Free-Form Message
      06: R Unit Price
      07: R Quantity
      08: DT Date
      09: DT Date
      10: AN Product/Service ID
      11: AN Product/Service ID
  ST:
    name: Transaction Set Header
    required: [01, 02]
    elements:
      01: ID Transaction Set Identifier Code
      02: CONTROL Transaction Set Control Number
  TAX:
    name: Tax Reference
    elements:
      01: AN Tax Identification Number
      02: ID Location Qualifier
      03: AN Location Identifier
      04: ID Location Qualifier
      05: AN Location Identifier
      06: ID Location Qualifier
      07: AN Location Identifier
      08: ID Location Qualifier
      09: AN Location Identifier
      10: ID Location Qualifier
      11: AN Location Identifier
      12: ID Tax Exempt Code
      13: ID Customs Entry Type Group Code
  TC2:
    name: Commodity
    required: [01, 02]
    elements:
      01: ID Commodity Code Qualifier
      02: AN Commodity Code
  TD1:
    name: Carrier Details (Quantity and Weight)
    elements:
      01: AN Packaging Code
      02: N0 Lading Quantity
      03: ID Commodity Code Qualifier
      04: AN Commodity Code
      05: AN Lading Description
      06: ID Weight Qualifier
      07: R Weight
      08: ID Unit or Basis for Measurement Code
      09: R Volume
      10: ID Unit or Basis for Measurement Code
  TD3:
    name: Carrier Details (Equipment)
    elements:
      01: ID Equipment Description Code
      02: AN Equipment Initial
      03: AN Equipment Number
      04: ID Weight Qualifier
      05: R Weight
      06: ID Unit or Basis for Measurement Code
      07: ID Ownership Code
      08: ID Seal Status Code
      09: AN Seal Number
      10: ID Equipment Type
  TD4:
    name: Carrier Details (Special Handling, or Hazardous Materials, or Both)
    elements:
      01: ID Special Handling Code
      02: ID Hazardous Material Code Qualifier
      03: AN Hazardous Material Class Code
      04: AN Description
      05: ID Yes/No Condition or Response Code
  TD5:
    name: Carrier Details (Routing Sequence/Transit Time)
    elements:
      01: ID Routing Sequence Code
      02: ID Identification Code Qualifier
      03: AN Identification Code
      04: ID Transportation Method/Type Code
      05: AN Routing
      06: ID Shipment/Order Status Code
      07: ID Location Qualifier
      08: AN Location Identifier
      09: ID Transit Direction Code
      10: ID Transit Time Direction Qualifier
      11: R Transit Time
      12: ID Service Level Code
      13: ID Service Level Code
      14: ID Service Level Code
      15: ID Country Code
  TDS:
    name: Total Monetary Value Summary
    required: [01]
    elements:
      01: N2 Amount
      02: N2 Amount
      03: N2 Amount
      04: N2 Amount
  TED:
    name: Technical Error Description
    required: [01]
    elements:
      01: ID Application Error Condition Code
      02: AN Free Form Message
      03: ID Segment ID Code
      04: N0 Segment Position in Transaction Set
      05: N0 Element Position in Segment
      06: N0 Data Element Reference Number
      07: AN Copy of Bad Data Element
      08: AN Data Element New Content
  TRN:
    name: Trace
    required: [01, 02]
    elements:
      01: ID Trace Type Code
      02: AN Reference Identification
      03: AN Originating Company Identifier
      04: AN Reference Identification
  TSD:
    name: Trailer Shipment Details
    elements:
      01: AN Assigned Identification
      02: AN Position
  TXI:
    name: Tax Information
    required: [01]
    elements:
      01: ID Tax Type Code
      02: R Monetary Amount
      03: R Percent
      04: ID Tax Jurisdiction Code Qualifier
      05: AN Tax Jurisdiction Code
      06: ID Tax Exempt Code
      07: ID Relationship Code
      08: R Dollar Basis For Percent
      09: AN Tax Identification Number
      10: AN Assigned Identification
  TXP:
    name: Tax Payment
    required: [01, 02, 03, 04, 05]
    elements:
      01: AN Tax Identification Number
      02: ID Tax Payment Type Code
      03: DT Date
      04: AN Tax Information Identification Number
      05: N2 Tax Amount
      06: AN Tax Information Identification Number
      07: N2 Tax Amount
      08: AN Tax Information Identification Number
      09: N2 Tax Amount
      10: AN Taxpayer Verification
  UIT:
    name: Unit Detail
    required: [01]
    elements:
      01: C001
      02: R Unit Price
      03: ID Basis of Unit Price Code
  V1:
    name: Vessel Identification
    elements:
      01: ID Vessel Code
      02: AN Vessel Name
      03: ID Country Code
      04: AN Flight/Voyage Number
      05: ID Standard Carrier Alpha Code
      06: ID Vessel Requirement Code
      07: ID Vessel Type Code
      08: ID Vessel Code Qualifier
      09: ID Transportation Method/Type Code
  V9:
    name: Event Detail
    required: [01]
    elements:
      01: ID Event Code
      02: AN Event
      03: DT Date
      04: TM Time
      05: AN City Name
      06: ID State or Province Code
      07: ID Country Code
      08: ID Status Reason Code
      09: ID Standard Point Location Code
      10: R Quantity
      11: AN Train Delay Reason Code
      12: AN Free-Form Message
      13: ID Time Code
      14: R Quantity
      15: ID Standard Point Location Code
      16: N0 Total Equipment
      17: N0 Total Equipment
      18: N0 Total Equipment
      19: R Weight
      20: R Length
  VEH:
    name: Vehicle Information
    elements:
      01: N0 Assigned Number
      02: AN Vehicle Identification Number
      03: N0 Year
      04: ID Agency Qualifier Code
      05: AN Product Description Code
      06: AN Product Description Code
      07: AN Product Description Code
      08: R Length
      09: AN Reference Identification
      10: ID State or Province Code
      11: AN Location Identifier
      12: ID Yes/No Condition or Response Code
      13: N2 Amount
      14: ID Yes/No Condition or Response Code
      15: N2 Amount
      16: ID Action Code
  W01:
    name: Line Item Detail - Warehouse
    required: [01, 02]
    elements:
      01: R Quantity Ordered
      02: ID Unit or Basis for Measurement Code
      03: AN U.P.C. Case Code
      04: ID Product/Service ID Qualifier
      05: AN Product/Service ID
      06: ID Product/Service ID Qualifier
      07: AN Product/Service ID
      08: AN Freight Class Code
      09: ID Rate Class Code
      10: ID Commodity Code Qualifier
      11: AN Commodity Code
      12: N0 Pallet Block and Tiers
      13: AN Warehouse Lot Number
      14: ID Product/Service Condition Code
      15: ID Product/Service ID Qualifier
      16: AN Product/Service ID
  W03:
    name: Total Shipment Information
    required: [01]
    elements:
      01: R Number of Units Shipped
      02: R Weight
      03: ID Unit or Basis for Measurement Code
      04: R Volume
      05: ID Unit or Basis for Measurement Code
      06: N0 Lading Quantity
      07: ID Unit or Basis for Measurement Code
  W04:
    name: Item Detail Total
    required: [01, 02]
    elements:
      01: R Number of Units Shipped
      02: ID Unit or Basis for Measurement Code
      03: AN U.P.C. Case Code
      04: ID Product/Service ID Qualifier
      05: AN Product/Service ID
      06: ID Product/Service ID Qualifier
      07: AN Product/Service ID
      08: AN Freight Class Code
      09: ID Rate Class Code
      10: ID Commodity Code Qualifier
      11: AN Commodity Code
      12: N0 Pallet Block and Tiers
      13: ID Inbound Condition Hold Code
      14: ID Product/Service ID Qualifier
      15: AN Product/Service ID
  W05:
    name: Shipping Order Identification
    required: [01, 02]
    elements:
      01: ID Order Status Code
      02: AN Depositor Order Number
      03: AN Purchase Order Number
      04: N0 Link Sequence Number
      05: AN Master Reference (Link) Number
      06: ID Transaction Type Code
      07: ID Action Code
  W06:
    name: Warehouse Shipment Identification
    required: [01]
    elements:
      01: ID Reporting Code
      02: AN Depositor Order Number
      03: DT Date
      04: AN Shipment Identification Number
      05: AN Agent Shipment ID Number
      06: AN Purchase Order Number
      07: AN Master Reference (Link) Number
      08: N0 Link Sequence Number
      09: ID Special Handling Code
      10: ID Shipping Date Change Reason Code
      11: ID Transaction Type Code
      12: ID Action Code
  W07:
    name: Item Detail for Stock Receipt
    required: [01, 02]
    elements:
      01: R Quantity Received
      02: ID Unit or Basis for Measurement Code
      03: AN U.P.C. Case Code
      04: ID Product/Service ID Qualifier
      05: AN Product/Service ID
      06: ID Product/Service ID Qualifier
      07: AN Product/Service ID
      08: AN Warehouse Lot Number
      09: ID Warehouse Detail Adjustment Identifier
      10: ID Product/Service ID Qualifier
      11: AN Product/Service ID
  W08:
    name: Receipt Carrier Information
    required: [01]
    elements:
      01: ID Transportation Method/Type Code
      02: ID Standard Carrier Alpha Code
      03: AN Routing
      04: AN Equipment Initial
      05: AN Equipment Number
      06: AN Seal Number
      07: AN Seal Number
      08: ID Seal Status Code
      09: ID Unit Load Option Code
  W09:
    name: Equipment and Temperature
    required: [01]
    elements:
      01: ID Equipment Description Code
      02: R Temperature
      03: ID Unit or Basis for Measurement Code
      04: R Temperature
      05: ID Unit or Basis for Measurement Code
      06: AN Free Form Message
      07: ID Vent Setting Code
      08: N0 Percent
      09: R Quantity
  W10:
    name: Warehouse Additional Carrier Information
    elements:
      01: ID Unit Load Option Code
      02: N0 Quantity of Pallets Shipped
      03: ID Pallet Exchange Code
      04: AN Seal Number
      05: AN Seal Number
      06: R Temperature
      07: ID Unit or Basis for Measurement Code
      08: R Temperature
      09: ID Unit or Basis for Measurement Code
  W12:
    name: Warehouse Item Detail
    required: [01]
    elements:
      01: ID Shipment/Order Status Code
      02: R Quantity Ordered
      03: R Number of Units Shipped
      04: R Quantity Difference
      05: ID Unit or Basis for Measurement Code
      06: AN U.P.C. Case Code
      07: ID Product/Service ID Qualifier
      08: AN Product/Service ID
      09: AN Warehouse Lot Number
      10: R Weight
      11: ID Weight Qualifier
      12: ID Weight Unit Code
      13: R Weight
      14: ID Weight Qualifier
      15: ID Weight Unit Code
      16: AN U.P.C. Case Code
      17: ID Product/Service ID Qualifier
      18: AN Product/Service ID
      19: ID Line Item Change Reason Code
      20: ID Warehouse Detail Adjustment Identifier
      21: ID Product/Service ID Qualifier
      22: AN Product/Service ID
  W13:
    name: Item Detail Exception
    required: [01, 02, 03]
    elements:
      01: R Quantity
      02: ID Unit or Basis for Measurement Code
      03: ID Receiving Condition Code
      04: AN Warehouse Lot Number
      05: ID Damage Reason Code
  W14:
    name: Total Receipt Information
    required: [01]
    elements:
      01: R Quantity Received
      02: R Number of Units Shipped
      03: R Quantity Damaged/On Hold
      04: N0 Lading Quantity Received
      05: N0 Lading Quantity
  W15:
    name: Warehouse Adjustment Identification
    required: [01]
    elements:
      01: DT Date
      02: AN Adjustment Number
      03: AN Adjustment Number
      04: ID Transaction Set Purpose Code
      05: ID Transaction Type Code
      06: ID Action Code
  W17:
    name: Warehouse Receipt Identification
    required: [01, 02, 03]
    elements:
      01: ID Reporting Code
      02: DT Date
      03: AN Warehouse Receipt Number
      04: AN Depositor Order Number
      05: AN Shipment Identification Number
      06: ID Time Qualifier
      07: TM Time
      08: AN Master Reference (Link) Number
      09: N0 Link Sequence Number
  W18:
    name: Probe Temperatures
    required: [01, 02]
    elements:
      01: ID Temperature Probe Location Code
      02: R Temperature
      03: ID Unit or Basis for Measurement Code
  W19:
    name: Warehouse Adjustment Item Detail
    required: [01, 02, 03]
    elements:
      01: ID Quantity or Status Adjustment Reason Code
      02: R Credit/Debit Quantity
      03: ID Unit or Basis for Measurement Code
      04: AN U.P.C. Case Code
      05: ID Product/Service ID Qualifier
      06: AN Product/Service ID
      07: ID Product/Service ID Qualifier
      08: AN Product/Service ID
      09: AN Warehouse Lot Number
      10: R Weight
      11: ID Weight Qualifier
      12: ID Weight Unit Code
      13: R Weight
      14: ID Weight Qualifier
      15: ID Weight Unit Code
      16: ID Inventory Transaction Type Code
      17: ID Product/Service ID Qualifier
      18: AN Product/Service ID
  W20:
    name: Line Item Detail - Packing
    elements:
      01: N0 Pack
      02: R Size
      03: ID Unit or Basis for Measurement Code
      04: R Weight
      05: ID Weight Qualifier
      06: ID Weight Unit Code
      07: R Unit Weight
      08: R Volume
      09: ID Unit or Basis for Measurement Code
      10: AN Color
  W27:
    name: Carrier Detail
    required: [01]
    elements:
      01: ID Transportation Method/Type Code
      02: ID Standard Carrier Alpha Code
      03: AN Routing
      04: ID Shipment Method of Payment
      05: ID Equipment Description Code
      06: AN Equipment Initial
      07: AN Equipment Number
      08: ID Shipment/Order Status Code
      09: ID Special Handling Code
      10: ID Carrier/Route Change Reason Code
  W28:
    name: Consolidation Information
    required: [01]
    elements:
      01: ID Consolidation Code
      02: R Weight
      03: ID Weight Qualifier
      04: ID Weight Unit Code
      05: N0 Total Stopoffs
      06: AN Location Identifier
      07: ID Location Qualifier
      08: AN Bill of Lading/Waybill Number
  W6:
    name: Special Handling Information
    required: [01]
    elements:
      01: ID Special Handling Code
      02: ID Special Handling Code
      03: ID Special Handling Code
      04: ID Special Handling Code
  W66:
    name: Warehouse Carrier Information
    required: [01, 02]
    elements:
      01: ID Shipment Method of Payment
      02: ID Transportation Method/Type Code
      03: ID Pallet Exchange Code
      04: ID Unit Load Option Code
      05: AN Routing
      06: ID F.O.B. Point Code
      07: AN F.O.B. Point
      08: ID COD Method of Payment Code
      09: N2 Amount
      10: ID Standard Carrier Alpha Code
  W76:
    name: Total Shipping Order
    required: [01]
    elements:
      01: R Quantity Ordered
      02: R Weight
      03: ID Unit or Basis for Measurement Code
      04: R Volume
      05: ID Unit or Basis for Measurement Code
      06: R Order Sizing Factor
  XPO:
    name: Preassigned Purchase Order Numbers
    required: [01]
    elements:
      01: AN Purchase Order Number
      02: AN Purchase Order Number
      03: ID Identification Code Qualifier
      04: AN Identification Code
  XQ:
    name: Reporting Date/Action
    required: [01, 02]
    elements:
      01: ID Transaction Handling Code
      02: DT Date
      03: DT Date
  YNQ:
    name: Yes/No Question
    required: [02]
    elements:
      01: ID Condition Indicator
      02: ID Yes/No Condition or Response Code
      03: ID Date Time Period Format Qualifier
      04: AN Date Time Period
      05: AN Free-Form Message Text
      06: AN Free-Form Message Text
      07: AN Free-Form Message Text
      08: ID Code List Qualifier Code
      09: AN Industry Code
      10: AN Free-Form Message Text
  ZA:
    name: Product Activity Reporting
    required: [01]
    elements:
      01: ID Activity Code
      02: R Quantity
      03: ID Unit or Basis for Measurement Code
      04: ID Date/Time Qualifier
      05: DT Date
      06: ID Reference Identification Qualifier
      07: AN Reference Identification
      08: ID Yes/No Condition or Response Code

# Only what differs from 004010: `elements` merge by position, other fields replace.
releases:
  005010:
    composites:
      C056:
        name: Composite Race or Ethnicity Information
        elements:
          01: ID Race or Ethnicity Code
          02: ID Code List Qualifier Code
          03: AN Industry Code
    segments:
      AIN:
        elements:
          13: AN Description
      AMT:
        name: Monetary Amount Information
      ASM:
        elements:
          02: ID Payment Method Type Code
      B1:
        name: Beginning Segment for Booking or Pickup/Delivery
        elements:
          05: ID Yes/No Condition or Response Code
          06: ID Shipment or Work Assignment Decline Reason Code
      B10:
        elements:
          08: DT Date
          09: TM Time
      BIG:
        elements:
          11: ID Hierarchical Structure Code
      BIN:
        name: Binary Data Segment
      C2:
        elements:
          06: ID Payment Method Type Code
      C3:
        name: Currency Identifier
      CAD:
        name: Carrier Details
        required: [01]
      CN1:
        elements:
          03: R Percent, Decimal Format
      CRD:
        elements:
          04: N0 Percent, Integer Format
      CS:
        elements:
          09: R Percentage as Decimal
          10: R Percentage as Decimal
      CSH:
        elements:
          09: R Percentage as Decimal
      CTB:
        elements:
          07: C001
      DMG:
        repeats: [05]
        elements:
          05: C056
          10: ID Code List Qualifier Code
          11: AN Industry Code
      EMS:
        elements:
          08: ID Reference Identification Qualifier
          09: ID Identification Code Qualifier
          10: AN Identification Code
          11: N0 Number
          12: ID Employment Status Code
          13: ID Identification Code Qualifier
          14: AN Identification Code
          15: ID Employment Class Code
      G31:
        elements:
          09: ID Payment Method Type Code
      G39:
        elements:
          29: AN Cash Register Item Description
      G68:
        elements:
          01: R Quantity
      G72:
        elements:
          09: R Percent, Decimal Format
      G76:
        elements:
          01: R Quantity
          10: ID Payment Method Type Code
      IN2:
        elements:
          03: AN Name
      INC:
        required: [01, 02, 03]
        elements:
          06: ID Amount Qualifier Code
      INV:
        elements:
          02: R Percentage as Decimal
      ITA:
        elements:
          09: R Percent, Decimal Format
      ITD:
        elements:
          14: ID Payment Method Type Code
          15: R Percentage as Decimal
      K1:
        elements:
          01: AN Free-form Information
          02: AN Free-form Information
      L1:
        elements:
          19: R Percentage as Decimal
      L11:
        elements:
          04: DT Date
          05: ID Yes/No Condition or Response Code
      L7:
        elements:
          04: AN Tariff Section Number
      LFH:
        name: Free-form Hazardous Material Information
        elements:
          08: DT Date
      LH2:
        elements:
          12: ID Weight Unit Code
          13: N0 Net Explosive Quantity
      LH3:
        name: Hazardous Material Shipping Name Information
      LQ:
        name: Industry Code Identification
      LX:
        name: Transaction Set Line Number
      MAN:
        name: Marks and Numbers Information
      MEA:
        elements:
          11: ID Code List Qualifier Code
          12: AN Industry Code
      MS1:
        elements:
          08: ID Postal Code
      MTX:
        elements:
          02: AN Textual Data
          03: AN Textual Data
          05: N0 Number
          06: ID Language Code
      N1:
        name: Party Identification
      N11:
        name: Store Location
      N3:
        name: Party Location
      N4:
        elements:
          07: ID Country Subdivision Code
      N9:
        name: Extended Reference Information
      NM1:
        elements:
          12: AN Name Last or Organization Name
      NX2:
        elements:
          04: ID Address Component Qualifier
          05: AN Address Information
      OID:
        name: Order Information Detail
      PAL:
        name: Pallet Type and Load Characteristics
        elements:
          17: ID Pallet Structure Code
      PAM:
        elements:
          14: R Percentage as Decimal
      PCT:
        elements:
          02: R Percentage as Decimal
      PDD:
        elements:
          04: R Percentage as Decimal
      PEN:
        elements:
          04: R Percentage as Decimal
      PLD:
        name: Pallet Shipment Information
      PO1:
        elements:
          02: R Quantity
      POC:
        elements:
          03: R Quantity
      QTY:
        name: Quantity Information
        elements:
          04: AN Free-form Information
      REF:
        name: Reference Information
      RPA:
        elements:
          05: R Percentage as Decimal
      SAC:
        elements:
          07: R Percent, Decimal Format
      SHD:
        elements:
          02: R Quantity
      SN1:
        elements:
          05: R Quantity
      ST:
        elements:
          03: AN Implementation Convention Reference
      TED:
        elements:
          05: C030
          06: C999
      TXI:
        elements:
          03: R Percentage as Decimal
      V9:
        elements:
          12: AN Free-form Information
      VEH:
        elements:
          17: ID Country Code
          18: AN Name
          19: ID Country Code
      W01:
        elements:
          01: R Quantity
          17: ID Special Services Code
      W03:
        name: Total Shipment Information (Warehouse)
      W05:
        elements:
          08: ID Purchase Order Type Code
      W07:
        elements:
          01: R Quantity
      W12:
        elements:
          02: R Quantity
      W14:
        elements:
          01: R Quantity
          02: R Quantity
          03: R Quantity
          04: R Quantity
          05: R Quantity
      W27:
        name: Carrier Details (Warehouse)
      W76:
        elements:
          01: R Quantity
      XQ:
        elements:
          04: AN Reference Identification
          05: ID Transaction Set Purpose Code
