# 005010 moved LX to the detail, and put its statuses after its references. `only` marks where the releases disagree.
version: 1
transaction_set: 214
name: Transportation Carrier Shipment Status Message
releases: [004010, 005010]
fragment_on: LX

heading:
  - {segment: ST, required: true}
  - {segment: B10, required: true}
  - {segment: L11, max: 300}
  - {segment: MAN, max: 9999}
  - {segment: K1, max: 10}
  - loop: N1
    max: 10
    contains: &n1
      - {segment: N1}
      - {segment: N2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: G61}
      - {segment: G62}
      - {segment: L11, max: 10}
  - {segment: MS3, max: 12}
  - loop: LX
    max: many
    only: 004010
    contains:
      - {segment: LX}
      - loop: AT7
        max: 10
        contains: &inner_at7
          - {segment: AT7}
          - {segment: MS1}
          - {segment: MS2}
          - {segment: M7}
      - {segment: L11, max: 10}
      - {segment: MAN, max: 9999}
      - {segment: Q7, max: 10}
      - {segment: K1, max: 10}
      - {segment: AT5, max: 10}
      - {segment: AT8, max: 10}
      - loop: CD3
        max: many
        contains:
          - {segment: CD3}
          - {segment: L11, max: 20}
          - loop: AT7
            max: 10
            contains: &at7
              - {segment: AT7}
              - {segment: MS1}
              - {segment: MS2}
          - {segment: NM1}
          - {segment: Q7, max: 10}
          - {segment: AT8}
          - {segment: MAN, max: 9999}
          - loop: N1
            max: many
            contains:
              - {segment: N1}
              - {segment: N2}
              - {segment: N3, max: 3}
              - {segment: N4}
              - {segment: L11, max: 10}
      - loop: PRF
        max: many
        contains:
          - {segment: PRF}
          - loop: N1
            max: many
            contains:
              - {segment: N1}
              - {segment: N2}
              - {segment: N3, max: 2}
              - {segment: N4}
              - {segment: L11, max: 10}
          - loop: CD3
            max: many
            contains:
              - {segment: CD3}
              - {segment: L11, max: 20}
              - loop: AT7
                max: 10
                contains: *at7
              - {segment: MAN, max: 9999}
      - loop: SPO
        max: many
        contains:
          - {segment: SPO}
          - {segment: SDQ, max: 10}
      - loop: OID
        max: many
        contains: &oid
          - {segment: OID}
          - {segment: SDQ, max: 10}
      - loop: EFI
        max: many
        contains: &efi
          - {segment: EFI}
          - {segment: BIN}
  - {segment: SE, required: true, only: 004010}

detail:
  - loop: LX
    max: many
    only: 005010
    contains:
      - {segment: LX}
      - {segment: L11, max: 10}
      - {segment: MAN, max: 9999}
      - {segment: Q7, max: 10}
      - {segment: K1, max: 10}
      - {segment: AT5, max: 10}
      - {segment: AT8, max: 10}
      - loop: AT7
        max: 10
        contains: *inner_at7
      - loop: N1
        max: 10
        contains: *n1
      - loop: OID
        max: many
        contains: *oid
      - loop: EFI
        max: many
        contains: *efi
  - {segment: SE, required: true, only: 005010}
