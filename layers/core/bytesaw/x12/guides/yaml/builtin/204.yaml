# What 005010 added is accepted in 004010 too, for the releases between them.
version: 1
transaction_set: 204
name: Motor Carrier Load Tender
releases: [004010, 005010]
fragment_on: S5

heading:
  - {segment: ST, required: true}
  - {segment: B2, required: true}
  - {segment: B2A, required: true}
  - {segment: L11, max: 50}
  - {segment: G62}
  - {segment: MS3}
  - {segment: AT5, max: 6}
  - {segment: PLD}
  - {segment: LH6, max: 6}
  - {segment: NTE, max: 10}
  - loop: N1
    max: 5
    contains:
      - {segment: N1}
      - {segment: N2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: L11}
      - {segment: G61, max: 3}
  - loop: N7
    max: 10
    contains: &n7
      - {segment: N7}
      - {segment: N7A}
      - {segment: N7B}
      - {segment: MEA}
      - {segment: M7, max: 2}

detail:
  - loop: S5
    max: many
    required: true
    contains:
      - {segment: S5}
      - {segment: L11, max: 50}
      - {segment: G62, max: 2}
      - {segment: AT8}
      - {segment: LAD, max: 999}
      - {segment: AT5, max: 6}
      - {segment: PLD}
      - {segment: NTE, max: 20}
      - loop: N1
        max: many  # Stedi gives an array even where the standard allows one.
        contains:
          - {segment: N1}
          - {segment: N2}
          - {segment: N3, max: 2}
          - {segment: N4}
          - {segment: G61, max: 3}
      - loop: L5
        max: 99
        contains: &l5
          - {segment: L5}
          - {segment: AT8}
          - {segment: L11, max: 30}
          - {segment: MEA, max: 30}
          - {segment: PER, max: 2}
          - {segment: L4, max: 20}
          - loop: G61
            max: 99
            contains:
              - {segment: G61}
              - {segment: L11, max: 5}
              - {segment: LH6, max: 6}
              - loop: LH1
                max: 25
                contains:
                  - {segment: LH1}
                  - {segment: LH2, max: 4}
                  - {segment: LH3, max: 10}
                  - {segment: LFH, max: 20}
                  - {segment: LEP, max: 3}
                  - {segment: LH4}
                  - {segment: LHT, max: 3}
      - loop: OID
        max: 999
        contains:
          - {segment: OID}
          - {segment: G62, max: 2}
          - {segment: LAD, max: 999}
          - loop: L5
            max: 99
            contains: *l5
      - loop: N7
        max: 10
        contains: *n7

summary:
  - {segment: L3}
  - {segment: SE, required: true}
