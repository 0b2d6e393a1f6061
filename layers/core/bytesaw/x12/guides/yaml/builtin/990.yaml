# What 005010 added is accepted in 004010 too, for the releases between them.
version: 1
transaction_set: 990
name: Response to a Load Tender
releases: [004010, 005010]
fragment_on: S5

heading:
  - {segment: ST, required: true}
  - {segment: B1, required: true}
  - {segment: N9}
  - {segment: L11}
  - {segment: G62, max: 6}
  - {segment: N7}
  - {segment: L9, max: 40}
  - {segment: V9, max: 10}
  - {segment: K1, max: 10}
  - loop: S5
    max: many
    contains:
      - {segment: S5}
      - {segment: N9, max: 10}
      - {segment: L11, max: 10}
      - {segment: G62, max: 10}
      - {segment: K1, max: 10}
  - {segment: SE, required: true}
