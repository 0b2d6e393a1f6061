# What 005010 added is accepted in 004010 too, for the releases between them. `only` marks where they disagree.
# MTX took the place of MSG between them, so each release accepts both.
version: 1
transaction_set: 850
name: Purchase Order
releases: [004010, 005010]
fragment_on: PO1

heading:
  - {segment: ST, required: true}
  - {segment: BEG, required: true}
  - {segment: CUR}
  - {segment: REF, max: many}
  - {segment: PER, max: 3}
  - {segment: TAX, max: many}
  - {segment: FOB, max: many}
  - {segment: CTP, max: many}
  - {segment: PAM, max: 10}
  - {segment: CSH, max: 5}
  - {segment: TC2, max: many}
  - loop: SAC
    max: 25
    contains:
      - {segment: SAC}
      - {segment: CUR}
  - {segment: ITD, max: many}
  - {segment: DIS, max: 20}
  - {segment: INC}
  - {segment: DTM, max: 10}
  - {segment: LDT, max: 12, only: 004010}
  - {segment: LIN, max: 5}
  - {segment: SI, max: many}
  - {segment: PID, max: 200}
  - {segment: MEA, max: 40}
  - {segment: PWK, max: 25}
  - {segment: PKG, max: 200}
  - &carrier
    - {segment: TD1, max: 2}
    - {segment: TD5, max: many}
    - {segment: TD3, max: 12}
    - {segment: TD4, max: 5}
  - {segment: MAN, max: 10}
  - {segment: PCT, max: many}
  - {segment: CTB, max: 5}
  - {segment: TXI, max: many}
  - loop: LDT
    max: many
    only: 005010
    contains:
      - {segment: LDT}
      - {segment: QTY, max: many}
      - &text
        - {segment: MSG, max: many}
        - {segment: MTX, max: many}
      - {segment: REF, max: many}
  - loop: AMT
    max: many
    contains:
      - {segment: AMT}
      - {segment: REF, max: many}
      - {segment: DTM}
      - {segment: PCT, max: many}
      - loop: FA1
        max: many
        contains:
          - {segment: FA1}
          - {segment: FA2, max: many, required: true}
  - loop: N9
    max: 1000
    contains:
      - {segment: N9}
      - {segment: DTM, max: many}
      - *text
      - {segment: PWK, max: many}
      - {segment: EFI, max: many}
  - loop: N1
    max: 200
    contains:
      - {segment: N1}
      - &address
        - {segment: N2, max: 2}
        - {segment: IN2, max: many}
        - {segment: N3, max: 2}
      - {segment: N4, max: many}
      - {segment: NX2, max: many}
      - {segment: REF, max: 12}
      - {segment: PER, max: many}
      - {segment: SI, max: many}
      - {segment: FOB}
      - *carrier
      - {segment: PKG, max: 200}
  - &codes
    - loop: LM
      max: many
      contains:
        - {segment: LM}
        - {segment: LQ, max: many, required: true}
  - loop: SPI
    max: many
    contains:
      - {segment: SPI}
      - {segment: REF, max: 5}
      - {segment: DTM, max: 5}
      - *text
      - loop: N1
        max: 20
        contains:
          - {segment: N1}
          - {segment: N2, max: 2}
          - {segment: N3, max: 2}
          - {segment: N4}
          - {segment: REF, max: 20}
          - {segment: G61}
          - *text
      - loop: CB1
        max: many
        contains:
          - {segment: CB1}
          - {segment: REF, max: 20}
          - {segment: DTM, max: 5}
          - {segment: LDT}
          - *text
  - loop: ADV
    max: many
    contains:
      - {segment: ADV}
      - {segment: DTM, max: many}
      - {segment: MTX, max: many}

detail:
  - loop: PO1
    max: many
    required: true
    contains:
      - {segment: PO1}
      - {segment: LIN, max: many}
      - {segment: SI, max: many}
      - {segment: CUR}
      - {segment: CN1}
      - {segment: PO3, max: 25}
      - loop: CTP
        max: many
        contains:
          - {segment: CTP}
          - {segment: CUR}
      - {segment: PAM, max: 10}
      - {segment: MEA, max: 40}
      - loop: PID
        max: 1000
        contains:
          - {segment: PID}
          - {segment: MEA, max: 10}
      - {segment: PWK, max: 25}
      - {segment: PO4, max: many}
      - {segment: REF, max: many}
      - {segment: PER, max: 3}
      - &charges
        - loop: SAC
          max: 25
          contains:
            - {segment: SAC}
            - {segment: CUR}
            - {segment: CTP}
      - {segment: IT8}
      - {segment: CSH, max: many}
      - {segment: ITD, max: 2}
      - {segment: DIS, max: 20}
      - {segment: INC}
      - {segment: TAX, max: many}
      - {segment: FOB, max: many}
      - {segment: SDQ, max: 500}
      - {segment: IT3, max: 5}
      - {segment: DTM, max: 10}
      - {segment: TC2, max: many}
      - {segment: TD1}
      - {segment: TD5, max: 12}
      - {segment: TD3, max: 12}
      - {segment: TD4, max: 5}
      - {segment: PCT, max: many}
      - {segment: MAN, max: 10}
      - *text
      - {segment: SPI, max: many}
      - {segment: TXI, max: many}
      - {segment: CTB, max: many}
      - &quantities
        - loop: QTY
          max: many
          contains:
            - {segment: QTY}
            - {segment: SI, max: many}
      - loop: SCH
        max: 200
        contains:
          - {segment: SCH}
          - *carrier
          - {segment: REF, max: many}
      - loop: PKG
        max: 200
        contains:
          - {segment: PKG}
          - {segment: MEA, max: many}
      - {segment: LS}
      - loop: LDT
        max: many
        contains:
          - {segment: LDT}
          - {segment: QTY, max: many}
          - {segment: MSG, only: 004010}
          - {segment: MSG, max: many, only: 005010}
          - {segment: MTX, max: many}
          - {segment: REF, max: 3}
          - *codes
      - {segment: LE}
      - loop: N9
        max: 1000
        contains:
          - {segment: N9}
          - {segment: DTM, max: many}
          - {segment: MEA, max: 40}
          - *text
          - {segment: PWK, max: many}
          - {segment: EFI, max: many}
      - loop: N1
        max: 200
        contains:
          - {segment: N1}
          - *address
          - {segment: N4}
          - {segment: QTY, max: many}
          - {segment: NX2, max: many}
          - {segment: REF, max: 12}
          - {segment: PER, max: 3}
          - {segment: SI, max: many}
          - {segment: DTM}
          - {segment: FOB}
          - {segment: SCH, max: 200}
          - *carrier
          - {segment: PKG, max: 200}
          - loop: LDT
            max: many
            contains:
              - {segment: LDT}
              - {segment: MAN, max: 10}
              - {segment: QTY, max: 5}
              - {segment: MSG, only: 004010}
              - {segment: MSG, max: many, only: 005010}
              - {segment: MTX, max: many}
              - {segment: REF, max: 3}
      - loop: SLN
        max: 1000
        contains:
          - {segment: SLN}
          - *text
          - {segment: SI, max: many}
          - {segment: PID, max: 1000}
          - {segment: PO3, max: 104}
          - {segment: MEA, max: many}
          - {segment: TC2, max: many}
          - {segment: ADV, max: many}
          - {segment: DTM, max: 10}
          - {segment: CTP, max: 25}
          - {segment: PAM, max: 10}
          - {segment: PO4}
          - {segment: TAX, max: 3}
          - loop: N9
            max: many
            contains:
              - {segment: N9}
              - {segment: DTM, max: many}
              - *text
          - *charges
          - *quantities
          - loop: N1
            max: 10
            contains:
              - {segment: N1}
              - *address
              - {segment: N4}
              - {segment: NX2, max: many}
              - {segment: REF, max: 12}
              - {segment: PER, max: 3}
              - {segment: SI, max: many}
      - loop: AMT
        max: many
        contains:
          - {segment: AMT}
          - {segment: REF, only: 004010}
          - {segment: REF, max: many, only: 005010}
          - {segment: PCT, max: many}
      - *codes

summary:
  - loop: CTT
    max: many  # Stedi gives an array even where the standard allows one.
    contains:
      - {segment: CTT}
      - {segment: AMT}
  - {segment: SE, required: true}
