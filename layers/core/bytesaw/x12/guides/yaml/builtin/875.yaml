# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 875
name: Grocery Products Purchase Order
releases: [004010, 005010]
fragment_on: G68

heading:
  - {segment: ST, required: true}
  - {segment: G50, required: true}
  - {segment: N9, max: 50}
  - {segment: G61, max: 3}
  - {segment: G62, max: 10}
  - {segment: NTE, max: 20}
  - {segment: G66}
  - {segment: G23, max: 20}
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
  - loop: G68
    max: many
    required: true
    contains:
      - {segment: G68}
      - {segment: G69, max: 5}
      - {segment: G70, max: 2}
      - {segment: N9, max: 10}
      - {segment: G23, max: 20}
      - loop: G72
        max: 100
        contains: *g72
      - loop: N1
        max: 9999
        contains:
          - {segment: N1}
          - {segment: QTY}
          - {segment: N9, max: 10}
      - loop: SLN
        max: 100
        contains:
          - {segment: SLN}
          - {segment: G72, max: many}

summary:
  - {segment: G76, required: true}
  - {segment: SE, required: true}
