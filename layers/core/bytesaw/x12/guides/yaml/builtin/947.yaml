# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 947
name: Warehouse Inventory Adjustment Advice
releases: [004010, 005010]
fragment_on: W19

heading:
  - {segment: ST, required: true}
  - {segment: W15, required: true}
  - loop: N1
    max: 100
    required: true
    contains:
      - {segment: N1}
      - {segment: N2}
      - {segment: N3}
      - {segment: N4}
      - {segment: PER, max: 5}
  - {segment: N9, max: 10}
  - {segment: G61, max: 3}
  - {segment: G62, max: 5}
  - {segment: NTE, max: 20}
  - loop: LM
    max: 10
    contains: &lm
      - {segment: LM}
      - {segment: LQ, max: 100}

detail:
  - loop: W19
    max: many
    required: true
    contains:
      - {segment: W19}
      - {segment: G69, max: 5}
      - {segment: N9, max: 10}
      - {segment: CS}
      - {segment: AMT}
      - {segment: G62, max: 10}
      - loop: LM
        max: 10
        contains: *lm
      - loop: N1
        max: 50
        contains:
          - {segment: N1}
          - {segment: N2, max: 2}
          - {segment: N3, max: 2}
          - {segment: N4}
          - {segment: G61, max: 5}
      - loop: LX
        max: many
        contains:
          - {segment: LX}
          - {segment: N9, max: many}
          - {segment: G62}
          - {segment: N1}
          - loop: LM
            max: 10
            contains: *lm
      - loop: FA1
        max: many
        contains:
          - {segment: FA1}
          - {segment: FA2, max: many}

summary:
  - {segment: SE, required: true}
