# What 005010 added is accepted in 004010 too, for the releases between them. `only` marks where they disagree.
# MTX took the place of MSG between them, so each release accepts both.
version: 1
transaction_set: 855
name: Purchase Order Acknowledgment
releases: [004010, 005010]
fragment_on: PO1

heading:
  - {segment: ST, required: true}
  - {segment: BAK, required: true}
  - {segment: CUR}
  - {segment: REF, max: many}
  - {segment: PER, max: 3}
  - {segment: TAX, max: many}
  - {segment: FOB, max: many}
  - {segment: CTP, max: many}
  - {segment: PAM, max: 10}
  - {segment: CSH}
  - &charges
    - loop: SAC
      max: 25
      contains:
        - {segment: SAC}
        - {segment: CUR}
  - {segment: ITD, max: 5}
  - {segment: DIS, max: 20}
  - {segment: INC}
  - {segment: DTM, max: 10}
  - {segment: LDT, max: 12}
  - {segment: LIN, max: 5}
  - {segment: SI, max: many}
  - {segment: PID, max: 200}
  - {segment: MEA, max: 40}
  - {segment: PWK, max: 25}
  - {segment: PKG, max: 25}
  - &carrier
    - {segment: TD1, max: 2}
    - {segment: TD5, max: 12}
    - {segment: TD3, max: 12}
    - {segment: TD4, max: 5}
  - {segment: MAN, max: 10}
  - {segment: TXI, max: many}
  - {segment: CTB, max: many}
  - &notes
    - loop: N9
      max: 1000
      contains:
        - {segment: N9}
        - {segment: DTM, max: many}
        - &text
          - {segment: MSG, max: many}
          - {segment: MTX, max: many}
        - {segment: PWK, max: many}
        - {segment: EFI, max: many}
  - loop: N1
    max: 200
    contains:
      - {segment: N1}
      - &party
        - {segment: N2, max: 2}
        - {segment: IN2, max: many}
        - {segment: N3, max: 2}
        - {segment: N4}
        - {segment: NX2, max: many}
        - {segment: REF, max: 12}
        - {segment: PER, max: many}
        - {segment: SI, max: many}
      - {segment: FOB}
      - *carrier
      - {segment: PKG, max: 25}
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
    contains:
      - {segment: PO1}
      - {segment: LIN, max: many}
      - {segment: SI, max: many}
      - {segment: CUR}
      - {segment: PO3, max: 25}
      - {segment: CTP, max: many}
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
      - *charges
      - {segment: IT8}
      - {segment: CSH, max: many}
      - {segment: ITD, max: 2}
      - {segment: DIS, max: 20}
      - {segment: INC}
      - {segment: TAX, max: many}
      - {segment: FOB, max: many}
      - {segment: SDQ, max: 500}
      - {segment: DTM, max: 10}
      - {segment: LDT, max: 12}
      - {segment: TD1}
      - {segment: TD5, max: 12}
      - {segment: TD3, max: 12}
      - {segment: TD4, max: 5}
      - loop: ACK
        max: 104
        contains:
          - {segment: ACK}
          - {segment: DTM}
      - {segment: MAN, max: 10}
      - {segment: AMT}
      - {segment: CTB, max: many}
      - {segment: TXI, max: many}
      - &quantities
        - loop: QTY
          max: many
          contains:
            - {segment: QTY}
            - {segment: SI, max: many}
      - loop: PKG
        max: 200
        contains:
          - {segment: PKG}
          - {segment: MEA, max: many}
      - loop: SCH
        max: 200
        contains:
          - {segment: SCH}
          - *carrier
          - {segment: REF, max: many}
      - *notes
      - loop: N1
        max: 200
        contains:
          - {segment: N1}
          - *party
          - {segment: DTM}
          - {segment: FOB}
          - {segment: SCH, max: 200}
          - *carrier
          - {segment: QTY, max: many}
          - {segment: PKG, max: 25}
      - loop: SLN
        max: 1000
        contains:
          - {segment: SLN}
          - *text
          - {segment: SI, max: many}
          - {segment: PID, max: 1000}
          - {segment: PO3, max: 25}
          - {segment: MEA, max: many}
          - {segment: CTP, max: 25}
          - {segment: PAM, max: 10}
          - {segment: ACK, max: 104}
          - *charges
          - {segment: DTM, max: 10}
          - {segment: PO4}
          - {segment: TAX, max: 3}
          - {segment: ADV, max: many}
          - *quantities
          - loop: N9
            max: many
            contains:
              - {segment: N9}
              - {segment: DTM, max: many}
              - *text
          - loop: N1
            max: 10
            contains:
              - {segment: N1}
              - *party

summary:
  - loop: CTT
    max: many  # Stedi gives an array even where the standard allows one.
    contains:
      - {segment: CTT}
      - {segment: AMT}
  - {segment: SE, required: true}
