# What 005010 added is accepted in 004010 too, for the releases between them. `only` marks where they disagree.
version: 1
transaction_set: 852
name: Product Activity Data
releases: [004010, 005010]
fragment_on: LIN

heading:
  - {segment: ST, required: true}
  - {segment: XQ, required: true}
  - {segment: XPO, max: many}
  - {segment: N9, max: many}
  - {segment: PER, max: 3}
  - loop: N1
    max: 200
    contains:
      - {segment: N1}
      - {segment: N2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: FOB}
      - {segment: TD5}
      - {segment: DTM, max: many}
      - {segment: N9, max: many}
      - {segment: PER, max: 3}

detail:
  - loop: LIN
    max: many
    contains:
      - {segment: LIN}
      - {segment: CTP, max: 25}
      - {segment: SAC, max: many}
      - {segment: PO4}
      - {segment: N9, max: many}
      - {segment: AMT, max: 10}
      - {segment: PAL}
      - {segment: QTY, only: 004010}
      - {segment: QTY, max: many, only: 005010}
      - loop: ZA
        max: many
        required: true
        contains:
          - {segment: ZA}
          - {segment: QTY, only: 004010}
          - {segment: QTY, max: many, only: 005010}
          - {segment: CTP, max: 25}
          - {segment: SDQ, max: many}
          - loop: G95
            max: many  # Stedi gives an array even where the standard allows one.
            contains:
              - {segment: G95}
              - {segment: DTM, max: 2}

summary:
  - {segment: CTT}
  - {segment: SE, required: true}
