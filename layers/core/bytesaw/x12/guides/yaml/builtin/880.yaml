# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 880
name: Grocery Products Invoice
releases: [004010, 005010]
fragment_on: detail/G17  # not the G17 inside ENT

heading:
  - {segment: ST, required: true}
  - {segment: G01, required: true}
  - {segment: N9, max: 10}
  - {segment: G61, max: 3}
  - {segment: G62, max: 5}
  - {segment: NTE, max: 20}
  - {segment: G27, max: 5}
  - {segment: G23, max: 20}
  - {segment: G25}
  - loop: N1
    max: 10
    required: true
    contains:
      - {segment: N1}
      - {segment: N2}
      - {segment: N3, max: 2}
      - {segment: N4}
  - loop: G72
    max: 100
    contains: &g72
      - {segment: G72}
      - {segment: G73, max: 10}

detail:
  - loop: G17
    max: many
    contains:
      - {segment: G17}
      - {segment: G69, max: 5}
      - {segment: G19, max: 10}
      - {segment: G20}
      - {segment: N9, max: 5}
      - {segment: G23, max: 20}
      - {segment: G25}
      - loop: G72
        max: 100
        contains: *g72
  - loop: ENT
    max: 500
    contains:
      - {segment: ENT}
      - {segment: N2}
      - {segment: N3}
      - {segment: N4}
      - {segment: N9, max: 5}
      - loop: REF
        max: many
        contains:
          - {segment: REF}
          - {segment: QTY}
          - {segment: AMT, max: 2}
          - {segment: G72}
          - loop: G17
            max: many
            contains:
              - {segment: G17}
              - {segment: G19, max: 10}

summary:
  - {segment: G31, required: true}
  - {segment: G33, required: true}
  - {segment: SE, required: true}
