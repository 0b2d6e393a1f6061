# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 945
name: Warehouse Shipping Advice
releases: [004010, 005010]
fragment_on: W12

heading:
  - {segment: ST, required: true}
  - {segment: W06, required: true}
  - loop: N1
    max: 10
    required: true
    contains:
      - {segment: N1}
      - {segment: N2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: PER, max: 5}
  - {segment: N9, max: 10}
  - {segment: G61, max: 3}
  - {segment: G62, max: 5}
  - {segment: NTE, max: 20}
  - {segment: W27}
  - {segment: W6}
  - {segment: W28}
  - {segment: W10, max: 10}
  - {segment: G72, max: 5}
  - loop: LM
    max: 10
    contains: &lm
      - {segment: LM}
      - {segment: LQ, max: 100}

detail:
  - loop: LX
    max: many
    contains:
      - {segment: LX}
      - {segment: MAN, max: many}
      - {segment: PAL}
      - {segment: N9, max: 5}
      - loop: W12
        max: many
        contains:
          - {segment: W12}
          - {segment: G69, max: 5}
          - {segment: N9, max: 200}
          - {segment: G62, max: 10}
          - {segment: QTY, max: 10}
          - {segment: MEA, max: 5}
          - {segment: AMT}
          - {segment: R4, max: 5}
          - {segment: W27}
          - {segment: N1, max: 5}
          - {segment: G72, max: 5}
          - loop: LM
            max: 10
            contains: *lm
          - {segment: LS}
          - loop: LX
            max: many
            contains:
              - {segment: LX}
              - {segment: N9, max: many}
              - {segment: G62, max: 10}
              - {segment: N1}
              - loop: LM
                max: 10
                contains: *lm
          - {segment: LE}
          - loop: FA1
            max: many
            contains:
              - {segment: FA1}
              - {segment: FA2, max: many}

summary:
  - {segment: W03}
  - {segment: SE, required: true}
