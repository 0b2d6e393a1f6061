# What 005010 added is accepted in 004010 too, for the releases between them.
version: 1
transaction_set: 824
name: Application Advice
releases: [004010, 005010]
fragment_on: OTI

heading:
  - {segment: ST, required: true}
  - {segment: BGN, required: true}
  - loop: N1
    max: many
    contains:
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: REF, max: 12}
      - {segment: PER, max: 3}

detail:
  - loop: OTI
    max: many
    required: true
    contains:
      - {segment: OTI}
      - {segment: REF, max: 12}
      - {segment: DTM, max: 2}
      - {segment: PER, max: 3}
      - {segment: AMT, max: many}
      - {segment: QTY, max: many}
      - {segment: NM1, max: 9}
      - loop: TED
        max: many
        contains:
          - {segment: TED}
          - {segment: CTX, max: 10}
          - {segment: NTE, max: 100}
          - {segment: RED, max: 100}
      - loop: LM
        max: many
        contains:
          - {segment: LM}
          - loop: LQ
            max: 100
            contains:
              - {segment: LQ}
              - {segment: RED, max: 100}
  - {segment: SE, required: true}
