# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 830
name: Planning Schedule with Release Capability
releases: [004010, 005010]
fragment_on: LIN

heading:
  - {segment: ST, required: true}
  - {segment: BFR, required: true}
  - {segment: XPO, max: many}
  - {segment: CUR}
  - {segment: REF, max: 12}
  - {segment: PER, max: 3}
  - {segment: TAX, max: 3}
  - {segment: FOB}
  - {segment: CTP, max: 25}
  - {segment: SAC, max: 25}
  - {segment: CSH}
  - {segment: ITD, max: 2}
  - {segment: DTM, max: 10}
  - {segment: PID, max: 200}
  - {segment: MEA, max: 40}
  - {segment: PWK, max: 25}
  - {segment: PKG, max: 25}
  - {segment: TD1, max: 2}
  - {segment: TD5, max: 12}
  - {segment: TD3, max: 12}
  - {segment: TD4, max: 5}
  - {segment: MAN, max: 10}
  - loop: N1
    max: 200
    contains: &n1
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: REF, max: 12}
      - {segment: PER, max: 3}
      - {segment: FOB}
  - loop: LM
    max: many
    contains: &lm
      - {segment: LM}
      - {segment: LQ, max: 100}

detail:
  - loop: LIN
    max: many
    required: true
    contains:
      - {segment: LIN}
      - {segment: UIT}
      - {segment: DTM, max: 10}
      - {segment: CUR}
      - {segment: PO3, max: 25}
      - {segment: CTP, max: 25}
      - {segment: PID, max: 1000}
      - {segment: MEA, max: 40}
      - {segment: PWK, max: 25}
      - {segment: PKG, max: 25}
      - {segment: PO4}
      - {segment: PRS}
      - {segment: REF, max: 12}
      - {segment: PER, max: 3}
      - {segment: SAC, max: 25}
      - {segment: ITD, max: 2}
      - {segment: TAX, max: 3}
      - {segment: FOB}
      - {segment: LDT, max: 12}
      - {segment: QTY, max: many}
      - {segment: ATH, max: 20}
      - {segment: TD1}
      - {segment: TD5, max: 12}
      - {segment: TD3, max: 12}
      - {segment: TD4, max: 5}
      - {segment: MAN, max: 10}
      - {segment: DD, max: 10}
      - loop: SLN
        max: 100
        contains:
          - {segment: SLN}
          - {segment: PID, max: 1000}
          - {segment: NM1, max: 10}
      - loop: N1
        max: 200
        contains: *n1
      - loop: LM
        max: many
        contains: *lm
      - loop: FST
        max: many
        contains:
          - {segment: FST}
          - {segment: QTY, max: many}
          - {segment: SDQ, max: 50}
          - loop: LM
            max: many
            contains: *lm
      - loop: SDP
        max: 260
        contains:
          - {segment: SDP}
          - {segment: FST, max: 260}
      - loop: SHP
        max: 25
        contains:
          - {segment: SHP}
          - {segment: REF, max: 5}

summary:
  - {segment: CTT}
  - {segment: SE, required: true}
