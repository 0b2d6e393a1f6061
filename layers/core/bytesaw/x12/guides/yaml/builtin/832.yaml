# What 005010 added is accepted in 004010 too, for the releases between them. `only` marks where they disagree.
version: 1
transaction_set: 832
name: Price/Sales Catalog
releases: [004010, 005010]
fragment_on: LIN

heading:
  - {segment: ST, required: true}
  - {segment: BCT, required: true}
  - {segment: CTP, max: 100}
  - {segment: REF, max: many}
  - {segment: YNQ, max: 10}
  - {segment: PER, max: many}
  - {segment: DTM, max: 10}
  - {segment: CTB, max: 25}
  - {segment: CUR, max: 5}
  - {segment: ITD, max: 2}
  - {segment: LDT, max: many}
  - {segment: SAC, max: many}
  - &carrier
    - {segment: TD1, max: many}
    - {segment: TD5, max: many}
    - {segment: TD3, max: many}
    - {segment: TD4, max: many}
  - {segment: FOB}
  - {segment: PKG, max: many}
  - {segment: G93, max: 50, only: 004010}
  - {segment: TXI, max: many}
  - {segment: AAA}
  - {segment: MTX, max: many}
  - {segment: PWK, max: 25}
  - loop: N1
    max: many
    contains:
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: N3, max: 2}
      - {segment: N4, max: many}
      - {segment: REF, max: 12}
      - {segment: PKG, max: many}
      - {segment: PER, max: many}
      - {segment: DTM, max: 10}
      - {segment: MTX, max: many}
      - {segment: SPI}
  - &codes
    - loop: LM
      max: many
      contains:
        - {segment: LM}
        - {segment: LQ, max: many, required: true}
  - &notes
    - loop: N9
      max: many
      contains:
        - {segment: N9}
        - {segment: DTM, max: many}
        - {segment: MTX, max: many}
        - {segment: PWK, max: many}
        - {segment: EFI, max: many}
  - loop: G93
    max: many
    only: 005010
    contains:
      - {segment: G93}
      - {segment: SAC}
      - {segment: N1}
      - {segment: G26}

detail:
  - loop: LIN
    max: many
    contains:
      - {segment: LIN}
      - {segment: PO1}
      - {segment: G53}
      - {segment: SI, max: many}
      - {segment: DTM, max: 10}
      - {segment: REF, max: many}
      - {segment: YNQ, max: 10}
      - {segment: PER, max: many}
      - {segment: CRD, max: many}
      - {segment: CTB, max: 25}
      - {segment: PID, max: 200}
      - {segment: MEA, max: 40}
      - {segment: PKG, max: 25}
      - {segment: PO4}
      - *carrier
      - {segment: ITD, max: 2}
      - {segment: LDT}
      - {segment: SAC, max: many}
      - {segment: FOB}
      - {segment: AAA}
      - {segment: TC2, max: 2}
      - {segment: TXI, max: many}
      - {segment: MTX, max: many}
      - {segment: G55}
      - {segment: G54}
      - loop: CTP
        max: many
        contains:
          - {segment: CTP}
          - {segment: G40, max: 99, only: 004010}
          - {segment: DTM, max: 10}
          - {segment: G36}
          - {segment: LDT}
          - {segment: CUR, max: 5}
          - {segment: PO4}
          - {segment: CTB, max: 5}
          - {segment: REF, max: many}
          - {segment: G43, max: 9999}
          - {segment: SAC, max: many}
          - {segment: G26, max: 99}
          - {segment: TXI, max: many}
          - {segment: ITD}
          - loop: G40
            max: many
            only: 005010
            contains:
              - {segment: G40}
              - {segment: SAC}
              - {segment: G93, max: many}
          - {segment: LS, when: {01: LM}, only: 005010}
          - loop: LM
            max: many
            only: 005010
            contains:
              - {segment: LM}
              - {segment: LQ, max: many, required: true}
          - {segment: LE, only: 005010}
          - {segment: LS, only: 005010}
          - loop: N1
            max: many
            only: 005010
            contains:
              - {segment: N1}
              - {segment: N2, max: 2}
              - {segment: N3, max: 2}
              - {segment: N4, max: 2}
          - {segment: LE, only: 005010}
      - loop: N1
        max: many
        contains:
          - {segment: N1}
          - {segment: N2, max: 2}
          - {segment: N3, max: 2}
          - {segment: N4}
          - {segment: REF, max: 12}
          - {segment: PER, max: many}
          - {segment: DTM, max: 10}
          - {segment: MTX, max: many}
          - {segment: PKG, max: many}
          - {segment: PAL, max: many}
          - {segment: SPI}
      - loop: G39
        max: many
        contains:
          - {segment: G39}
          - {segment: CTP}
      - loop: PKL
        max: 20
        contains:
          - {segment: PKL}
          - {segment: CTP}
          - {segment: PKG, max: 2}
          - {segment: G53}
          - {segment: DTM, max: many}
      - loop: LFG
        max: many  # Stedi gives an array even where the standard allows one.
        contains:
          - {segment: LFG}
          - loop: CRC
            max: many
            contains:
              - {segment: CRC}
              - {segment: QTY}
      - loop: LM
        max: many
        contains:
          - {segment: LM}
          - {segment: LQ, max: many, required: true, only: 004010}
          - loop: LQ
            max: many
            required: true
            only: 005010
            contains:
              - {segment: LQ}
              - {segment: REF, max: many}
              - {segment: EFI}
              - {segment: DTM, max: many}
              - loop: PID
                max: many
                contains:
                  - {segment: PID}
                  - {segment: MEA, max: many}
                  - {segment: MTX}
      - loop: SLN
        max: many
        contains:
          - {segment: SLN}
          - {segment: SI, max: many}
          - {segment: PID, max: many}
          - {segment: DTM, max: many}
          - {segment: CTP, max: many}
          - {segment: PAM, max: many}
          - {segment: PO4, max: many}
          - {segment: PKG, max: many}
          - {segment: QTY, max: many}
          - {segment: MEA, max: many}
          - {segment: SAC, max: many}
          - {segment: MTX, max: many}
          - *codes
          - loop: N1
            max: many
            contains:
              - {segment: N1}
              - {segment: N2, max: 2}
              - {segment: N3, max: 2}
              - {segment: N4, max: many}
              - {segment: REF, max: 12}
              - {segment: PER, max: many}
              - {segment: DTM, max: 10}
      - *notes

summary:
  - {segment: CTT}
  - {segment: SE, required: true}
