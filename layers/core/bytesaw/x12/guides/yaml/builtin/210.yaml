# What 005010 added is accepted in 004010 too, for the releases between them.
version: 1
transaction_set: 210
name: Motor Carrier Freight Details and Invoice
releases: [004010, 005010]
fragment_on: LX

heading:
  - {segment: ST, required: true}
  - {segment: B3, required: true}
  - {segment: C2}
  - {segment: C3}
  - {segment: ITD}
  - {segment: N9, max: 300}
  - {segment: L11, max: 300}
  - {segment: G62, max: 6}
  - {segment: R3, max: 12}
  - {segment: H3, max: 6}
  - {segment: K1, max: 10}
  - loop: N1
    max: 10
    contains:
      - {segment: N1}
      - {segment: N2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: N9, max: 5}
      - {segment: L11, max: 5}
  - loop: N7
    max: 10
    contains: &n7
      - {segment: N7}
      - {segment: M7, max: 2}
  - loop: SPO
    max: many
    contains: &spo
      - {segment: SPO}
      - {segment: SDQ, max: 10}
  - loop: OID
    max: many
    contains: &oid
      - {segment: OID}
      - {segment: SDQ, max: 10}

detail:
  - loop: S5
    max: 999
    contains:
      - {segment: S5}
      - {segment: N9, max: 10}
      - {segment: L11, max: 10}
      - {segment: G62, max: 10}
      - {segment: H3, max: 6}
      - loop: SPO
        max: many
        contains: *spo
      - loop: OID
        max: many
        contains: *oid
      - loop: N1
        max: 2
        contains:
          - {segment: N1}
          - {segment: N2}
          - {segment: N3, max: 2}
          - {segment: N4}
          - {segment: N9, max: 5}
          - {segment: L11, max: 5}
          - loop: N7
            max: 10
            contains: *n7
  - loop: LX
    max: many
    contains:
      - {segment: LX}
      - {segment: N9, max: 5}
      - {segment: L11, max: 5}
      - {segment: POD}
      - {segment: L5, max: 30}
      - {segment: H1, max: 3}
      - {segment: H2, max: 2}
      - {segment: L0, max: 10}
      - {segment: L1, max: 10}
      - {segment: L4, max: 10}
      - {segment: L7, max: 10}
      - {segment: K1, max: 10}
      - loop: SPO
        max: many
        contains: *spo
      - loop: OID
        max: many
        contains: *oid
      - loop: N1
        max: many
        contains:
          - {segment: N1}
          - {segment: N2}
          - {segment: N3, max: 2}
          - {segment: N4}
          - {segment: N9, max: 10}
          - {segment: L11, max: 10}
          - loop: CD3
            max: many
            contains:
              - {segment: CD3}
              - {segment: N9, max: 20}
              - {segment: L11, max: 20}
              - {segment: H6, max: 10}
              - {segment: L9, max: 10}
              - {segment: POD}
              - {segment: G62}
          - loop: SPO
            max: many
            contains: *spo
          - loop: OID
            max: many
            contains: *oid

summary:
  - {segment: L3}
  - {segment: SE, required: true}
