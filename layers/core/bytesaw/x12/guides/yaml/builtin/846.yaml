# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 846
name: Inventory Inquiry/Advice
releases: [004010, 005010]
fragment_on: LIN

heading:
  - {segment: ST, required: true}
  - {segment: BIA, required: true}
  - {segment: CUR}
  - {segment: DTM, max: 10}
  - {segment: REF, max: 12}
  - {segment: PER, max: 3}
  - {segment: MEA, max: 20}
  - loop: N1
    max: 5
    contains: &party
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: REF, max: 12}
      - {segment: PER, max: 3}
  - loop: LM
    max: 10
    contains: &codes
      - {segment: LM}
      - {segment: LQ, max: 100, required: true}

detail:
  - loop: LIN
    max: many  # The standard stops at 10,000, but real files do not.
    required: true
    contains:
      - {segment: LIN}
      - {segment: PID, max: 200}
      - {segment: MEA, max: 40}
      - {segment: PKG, max: 25}
      - {segment: DTM, max: 10}
      - {segment: CTP, max: 25}
      - {segment: CUR}
      - {segment: SAC, max: 25}
      - {segment: REF, max: many}
      - {segment: PER, max: 3}
      - {segment: SDQ, max: 500}
      - {segment: MAN}
      - {segment: UIT, max: 5}
      - {segment: CS}
      - {segment: DD, max: many}
      - {segment: G53}
      - {segment: PCT, max: many}
      - {segment: LDT, max: 12}
      - loop: LM
        max: 10
        contains: *codes
      - loop: SLN
        max: 1000
        contains:
          - {segment: SLN}
          - {segment: PID, max: 200}
          - {segment: MEA, max: 40}
          - {segment: PKG, max: 25}
          - loop: MAN
            max: 100
            contains:
              - {segment: MAN}
              - {segment: MEA, max: 40}
      - loop: QTY
        max: 99
        contains:
          - {segment: QTY}
          - {segment: UIT, max: 12}
          - {segment: MEA, max: 25}
          - {segment: LDT, max: 12}
          - {segment: DTM, max: 10}
          - loop: SCH
            max: 25
            contains:
              - {segment: SCH}
              - {segment: MEA, max: 25}
          - loop: LM
            max: many
            contains: *codes
          # Only LE tells an N1 in this REF loop from the item's own N1 loop below.
          - {segment: LS}
          - loop: REF
            max: many
            contains:
              - {segment: REF}
              - {segment: DTM, max: many}
              - {segment: N1}
              - loop: LM
                max: 10
                contains: *codes
          - {segment: LE}
      - loop: N1
        max: 200
        contains: *party

summary:
  - {segment: CTT}
  - {segment: SE, required: true}
