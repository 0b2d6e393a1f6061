# What 005010 added is accepted in 004010 too, for the releases between them. `only` marks where they disagree.
version: 1
transaction_set: 810
name: Invoice
releases: [004010, 005010]
fragment_on: IT1

heading:
  - {segment: ST, required: true}
  - {segment: BIG, required: true}
  - {segment: NTE, max: 100}
  - {segment: CUR}
  - {segment: REF, max: 12}
  - {segment: YNQ, max: 10}
  - {segment: PER, max: 3}
  - &parties
    - loop: N1
      max: 200
      contains:
        - {segment: N1}
        - {segment: N2, max: 2}
        - {segment: N3, max: 2}
        - {segment: N4}
        - {segment: REF, max: 12}
        - {segment: PER, max: 3}
        - {segment: DMG}
  - {segment: ITD, max: many}
  - {segment: DTM, max: 10}
  - {segment: FOB}
  - {segment: PID, max: 200}
  - {segment: MEA, max: 40}
  - {segment: PWK, max: 25}
  - {segment: PKG, max: 25}
  - {segment: L7}
  - {segment: BAL, max: many}
  - {segment: INC}
  - {segment: PAM, max: many}
  - {segment: CRC}
  - &codes
    - loop: LM
      max: 10
      contains:
        - {segment: LM}
        - {segment: LQ, max: 100, required: true}
  - loop: N9
    max: many  # Stedi gives an array even where the standard allows one.
    contains:
      - {segment: N9}
      - {segment: MSG, max: 10, required: true}
  - &vessels
    - loop: V1
      max: many
      contains:
        - {segment: V1}
        - {segment: R4, max: many}
        - {segment: DTM, max: many}
  - &accounting
    - loop: FA1
      max: many
      contains:
        - {segment: FA1}
        - {segment: FA2, max: many, required: true}

detail:
  - loop: IT1
    max: many
    contains:
      - {segment: IT1}
      - {segment: CRC}
      - {segment: QTY, max: 5}
      - {segment: CUR}
      - {segment: IT3, max: 5}
      - {segment: TXI, max: many}
      - {segment: CTP, max: 25}
      - {segment: PAM, max: 10}
      - {segment: MEA, max: 40}
      - loop: PID
        max: 1000
        contains:
          - {segment: PID}
          - {segment: MEA, max: 10}
      - {segment: PWK, max: 25}
      - {segment: PKG, max: 25}
      - {segment: PO4}
      - {segment: ITD, max: 2}
      - {segment: REF, max: many}
      - {segment: YNQ, max: 10}
      - {segment: PER, max: 5}
      - {segment: SDQ, max: 500}
      - {segment: DTM, max: 10}
      - {segment: CAD, max: many}
      - {segment: L7, max: many}
      - {segment: SR}
      - loop: SAC
        max: many
        contains:
          - {segment: SAC}
          - &taxes
            - {segment: TXI, max: 10, only: 004010}
            - loop: TXI
              max: many
              only: 005010
              contains:
                - {segment: TXI}
                - {segment: DTM}
      - loop: SLN
        max: 1000
        contains:
          - {segment: SLN}
          - {segment: DTM}
          - {segment: REF, max: many}
          - {segment: PID, max: 1000}
          - {segment: SAC, max: many}
          - {segment: TC2, max: 2}
          - {segment: TXI, max: many}
      - *parties
      - *codes
      - *vessels
      - *accounting

summary:
  - {segment: TDS, required: true}
  - {segment: TXI, max: many}
  - {segment: CAD}
  - {segment: AMT, max: many}
  - loop: SAC
    max: many
    contains:
      - {segment: SAC}
      - {segment: DTM, max: many}
      - *taxes
  - loop: ISS
    max: many
    contains:
      - {segment: ISS}
      - {segment: PID}
  - {segment: CTT}
  - {segment: SE, required: true}
