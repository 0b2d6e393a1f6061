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
  C002:
    name: Actions Indicated
    required: [01]
    elements:
      01: ID Paperwork/Report Action Code
      02: ID Paperwork/Report Action Code
      03: ID Paperwork/Report Action Code
      04: ID Paperwork/Report Action Code
      05: ID Paperwork/Report Action Code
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
  QTY:
    name: Quantity
    required: [01]
    elements:
      01: ID Quantity Qualifier
      02: R Quantity
      03: C001
      04: AN Free-Form Message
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
      BIG:
        elements:
          11: ID Hierarchical Structure Code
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
      G39:
        elements:
          29: AN Cash Register Item Description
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
      ITD:
        elements:
          14: ID Payment Method Type Code
          15: R Percentage as Decimal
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
      MTX:
        elements:
          02: AN Textual Data
          03: AN Textual Data
          05: N0 Number
          06: ID Language Code
      N1:
        name: Party Identification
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
      PEN:
        elements:
          04: R Percentage as Decimal
      PO1:
        elements:
          02: R Quantity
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
      SN1:
        elements:
          05: R Quantity
      ST:
        elements:
          03: AN Implementation Convention Reference
      TXI:
        elements:
          03: R Percentage as Decimal
      VEH:
        elements:
          17: ID Country Code
          18: AN Name
          19: ID Country Code
      XQ:
        elements:
          04: AN Reference Identification
          05: ID Transaction Set Purpose Code
