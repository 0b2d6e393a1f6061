# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 940
name: Warehouse Shipping Order
releases: [004010, 005010]
fragment_on: W01

heading:
  - {segment: ST, required: true}
  - {segment: W05, required: true}
  - loop: N1
    max: 10
    contains:
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: PER, max: 5}
  - {segment: N9, max: 10}
  - {segment: G61, max: 3}
  - {segment: G62, max: 10}
  - {segment: NTE, max: many}
  - {segment: W09}
  - {segment: W66}
  - {segment: W6}
  - {segment: R2, max: 13}
  - {segment: BNX}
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
      - {segment: SDQ, max: many}
      - {segment: N1}
      - {segment: G62, max: 10}
      - loop: W01
        max: many
        contains:
          - {segment: W01}
          - {segment: G69, max: 5}
          - {segment: N9, max: 200}
          - {segment: NTE, max: many}
          - {segment: W20, max: 3}
          - {segment: QTY, max: 10}
          - {segment: AMT}
          - {segment: G62, max: 10}
          - {segment: G66}
          - {segment: N1, max: 3}
          - {segment: PER, max: 5}
          - {segment: LH2, max: 6}
          - {segment: LHR}
          - {segment: LH6, max: 5}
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
              - {segment: SDQ, max: many}
              - loop: LM
                max: 10
                contains: *lm
              - loop: LH1
                max: many
                contains:
                  - {segment: LH1}
                  - {segment: LH2, max: 4}
                  - {segment: LH3, max: 10}
                  - {segment: LFH, max: 20}
                  - {segment: LEP, max: 3}
                  - {segment: LH4}
                  - {segment: LHT, max: 3}
                  - {segment: LHR, max: 5}
                  - {segment: PER, max: 5}
          - {segment: LE}
          - loop: FA1
            max: many
            contains:
              - {segment: FA1}
              - {segment: FA2, max: many}

summary:
  - {segment: W76}
  - {segment: SE, required: true}
