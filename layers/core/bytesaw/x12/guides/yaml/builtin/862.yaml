# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 862
name: Shipping Schedule
releases: [004010, 005010]
fragment_on: LIN

heading:
  - {segment: ST, required: true}
  - {segment: BSS, required: true}
  - {segment: DTM, max: 10}
  - loop: N1
    max: 200
    contains:
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: REF, max: 12}
      - {segment: PER, max: 3}
      - {segment: FOB}

detail:
  - loop: LIN
    max: many
    required: true
    contains:
      - {segment: LIN}
      - {segment: UIT, required: true}
      - {segment: PKG, max: many}
      - {segment: PO4, max: many}
      - {segment: PRS}
      - {segment: QTY}
      - {segment: REF, max: 12}
      - {segment: PER}
      - {segment: SDP}
      - loop: FST
        max: 100
        contains:
          - {segment: FST}
          - {segment: DTM, max: many}
          - {segment: SDQ, max: many}
          - loop: JIT
            max: 96
            contains:
              - {segment: JIT}
              - {segment: REF, max: 500}
      - loop: SHP
        max: 10
        contains:
          - {segment: SHP}
          - {segment: REF, max: 12}
      - {segment: TD1}
      - {segment: TD3}
      - {segment: TD5}

summary:
  - {segment: CTT}
  - {segment: SE, required: true}
