# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 812
name: Credit/Debit Adjustment
releases: [004010, 005010]
fragment_on: CDD

heading:
  - {segment: ST, required: true}
  - {segment: BCD, required: true}
  - {segment: CUR}
  - {segment: N9, max: many}
  - {segment: PER, max: many}
  - {segment: ITD, max: many}
  - {segment: DTM, max: many}
  - {segment: FOB}
  - {segment: SHD, max: many}
  - {segment: SAC, max: 25}
  - loop: N1
    max: 200
    required: true
    contains:
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: N9, max: 12}
      - {segment: PER, max: 3}
      - {segment: AMT, max: 10}
  - loop: LM
    max: 10
    contains: &lm
      - {segment: LM}
      - {segment: LQ, max: 100}
  - loop: FA1
    max: many
    contains:
      - {segment: FA1}
      - {segment: FA2, max: many}

detail:
  - loop: CDD
    max: many
    contains:
      - {segment: CDD}
      - {segment: LIN}
      - {segment: PO4}
      - {segment: SAC, max: 25}
      - {segment: N9, max: many}
      - {segment: DTM, max: 5}
      - loop: LM
        max: 10
        contains: *lm
      - loop: N11
        max: many
        contains:
          - {segment: N11}
          - {segment: AMT, max: 10}
          - {segment: PCT, max: 2}
          - loop: N1
            max: many
            contains:
              - {segment: N1}
              - {segment: AMT, max: 10}
              - {segment: PCT, max: 2}

summary:
  - {segment: SE, required: true}
