# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 867
name: Product Transfer and Resale Report
releases: [004010, 005010]
fragment_on: QTY

heading:
  - {segment: ST, required: true}
  - {segment: BPT, required: true}
  - {segment: CUR}
  - {segment: DTM, max: 10}
  - {segment: REF, max: 12}
  - {segment: PER, max: 3}
  - {segment: MEA, max: 20}
  - {segment: PSA, max: 10}
  - loop: N1
    max: 5
    contains:
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: REF, max: 12}
      - loop: PER
        max: many
        contains:
          - {segment: PER}
          - {segment: REF, max: many}
  - loop: LM
    max: many
    contains: &lm
      - {segment: LM}
      - {segment: LQ, max: 100}

detail:
  - loop: PTD
    max: many
    required: true
    contains:
      - {segment: PTD}
      - {segment: DTM, max: 10}
      - {segment: REF, max: 20}
      - {segment: PRF}
      - {segment: PER, max: 3}
      - {segment: MAN}
      - loop: N1
        max: 5
        contains:
          - {segment: N1}
          - {segment: N2, max: 2}
          - {segment: N3, max: 2}
          - {segment: N4}
          - {segment: REF, max: 20}
          - {segment: PER, max: 3}
          - loop: SII
            max: many
            contains:
              - {segment: SII}
              - {segment: N9}
      - loop: QTY
        max: many
        contains:
          - {segment: QTY}
          - {segment: LIN}
          - {segment: PO3, max: 25}
          - {segment: PO4}
          - {segment: UIT, max: 12}
          - {segment: AMT, max: 12}
          - {segment: ITA, max: 10}
          - {segment: PID, max: 200}
          - {segment: MEA, max: 40}
          - {segment: PWK, max: 25}
          - {segment: PKG, max: 25}
          - {segment: REF, max: many}
          - {segment: PER, max: 3}
          - {segment: DTM, max: 10}
          - {segment: CUR}
          - {segment: DD}
          - {segment: LDT}
          - loop: LM
            max: many
            contains: *lm
          - loop: LX
            max: many
            contains:
              - {segment: LX}
              - {segment: REF, max: many}
              - {segment: DTM}
              - {segment: N1}
              - loop: LM
                max: many
                contains: *lm
          - loop: FA1
            max: many
            contains:
              - {segment: FA1}
              - {segment: FA2, max: many}

summary:
  - loop: CTT
    max: many  # Stedi gives an array even where the standard allows one.
    contains:
      - {segment: CTT}
      - {segment: AMT, max: 12}
      - {segment: ITA, max: 10}
  - {segment: SE, required: true}
