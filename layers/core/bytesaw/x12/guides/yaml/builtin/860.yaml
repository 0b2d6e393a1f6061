# What 005010 added is accepted in 004010 too, for the releases between them.
version: 1
transaction_set: 860
name: Purchase Order Change Request - Buyer Initiated
releases: [004010, 005010]
fragment_on: POC

heading:
  - {segment: ST, required: true}
  - {segment: BCH, required: true}
  - {segment: CUR}
  - {segment: REF, max: many}
  - {segment: PER, max: 3}
  - {segment: TAX, max: many}
  - {segment: FOB, max: many}
  - {segment: CTP, max: many}
  - {segment: PAM, max: 10}
  - {segment: CSH, max: 5}
  - loop: SAC
    max: 25
    contains: &sac
      - {segment: SAC}
      - {segment: CUR}
  - {segment: ITD, max: 5}
  - {segment: DIS, max: 20}
  - {segment: INC}
  - {segment: DTM, max: 10}
  - {segment: LDT, max: 12}
  - {segment: LIN, max: 5}
  - {segment: SI, max: many}
  - {segment: PID, max: 200}
  - {segment: MEA, max: 40}
  - {segment: PWK, max: 25}
  - {segment: PKG, max: 200}
  - {segment: TD1, max: 2}
  - {segment: TD5, max: 12}
  - {segment: TD3, max: 12}
  - {segment: TD4, max: 5}
  - {segment: CTB, max: many}
  - {segment: MAN, max: 10}
  - {segment: G53, max: many}
  - {segment: TXI, max: many}
  - {segment: PCT, max: many}
  - loop: AMT
    max: many
    contains:
      - {segment: AMT}
      - {segment: REF, max: many}
      - {segment: DTM}
      - {segment: PCT, max: many}
      - loop: FA1
        max: many
        contains:
          - {segment: FA1}
          - {segment: FA2, max: many}
  - loop: N9
    max: 1000
    contains: &n9
      - {segment: N9}
      - {segment: DTM, max: many}
      - {segment: MSG, max: 1000}
      - {segment: MTX, max: many}
      - {segment: PWK, max: many}
      - {segment: EFI, max: many}
  - loop: N1
    max: 200
    contains:
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: IN2, max: many}
      - {segment: N3, max: 2}
      - {segment: N4, max: many}
      - {segment: NX2, max: many}
      - {segment: REF, max: 12}
      - {segment: PER, max: many}
      - {segment: SI, max: many}
      - {segment: FOB}
      - {segment: TD1, max: 2}
      - {segment: TD5, max: 12}
      - {segment: TD3, max: 12}
      - {segment: TD4, max: 5}
      - {segment: PKG, max: 200}
  - loop: LM
    max: many
    contains: &lm
      - {segment: LM}
      - {segment: LQ, max: many}
  - loop: SPI
    max: many
    contains:
      - {segment: SPI}
      - {segment: REF, max: 5}
      - {segment: DTM, max: 5}
      - {segment: MSG, max: 50}
      - {segment: MTX, max: many}
      - loop: N1
        max: 20
        contains:
          - {segment: N1}
          - {segment: N2, max: 2}
          - {segment: N3, max: 2}
          - {segment: N4}
          - {segment: REF, max: 20}
          - {segment: G61}
          - {segment: MSG, max: 50}
          - {segment: MTX, max: many}
      - loop: CB1
        max: many
        contains:
          - {segment: CB1}
          - {segment: REF, max: 20}
          - {segment: DTM, max: 5}
          - {segment: LDT}
          - {segment: MSG, max: 50}
          - {segment: MTX, max: many}
  - loop: ADV
    max: many
    contains:
      - {segment: ADV}
      - {segment: DTM, max: many}
      - {segment: MTX, max: many}

detail:
  - loop: POC
    max: many
    contains:
      - {segment: POC}
      - {segment: LIN, max: many}
      - {segment: SI, max: many}
      - {segment: CUR}
      - {segment: CN1}
      - {segment: PO3, max: 25}
      - {segment: CTP, max: many}
      - {segment: PAM, max: 10}
      - {segment: MEA, max: 40}
      - loop: PID
        max: 1000
        contains:
          - {segment: PID}
          - {segment: MEA, max: 10}
      - {segment: PWK, max: 25}
      - {segment: PKG, max: 200}
      - {segment: PO4, max: many}
      - {segment: REF, max: many}
      - {segment: PER, max: 3}
      - loop: SAC
        max: 25
        contains: *sac
      - {segment: IT8}
      - {segment: CSH, max: many}
      - {segment: ITD, max: 2}
      - {segment: DIS, max: 20}
      - {segment: INC}
      - {segment: TAX, max: many}
      - {segment: FOB, max: many}
      - {segment: SDQ, max: 500}
      - {segment: DTM, max: 10}
      - {segment: TD1}
      - {segment: TD5, max: 12}
      - {segment: TD3, max: 12}
      - {segment: TD4, max: 5}
      - {segment: MAN, max: 10}
      - {segment: PCT, max: many}
      - {segment: TC2, max: 2}
      - {segment: CTB, max: many}
      - {segment: TXI, max: many}
      - {segment: SPI, max: many}
      - {segment: MSG, max: many}
      - {segment: MTX, max: many}
      - loop: QTY
        max: many
        contains: &qty
          - {segment: QTY}
          - {segment: SI, max: many}
      - loop: SCH
        max: 200
        contains:
          - {segment: SCH}
          - {segment: TD1, max: 2}
          - {segment: TD5, max: 12}
          - {segment: TD3, max: 12}
          - {segment: TD4, max: 5}
      - loop: N9
        max: 1000
        contains: *n9
      - {segment: LS}
      - loop: LDT
        max: many
        contains:
          - {segment: LDT}
          - {segment: QTY, max: many}
          - {segment: MSG}
          - {segment: MTX, max: many}
          - {segment: REF, max: 3}
          - loop: LM
            max: many
            contains: *lm
      - {segment: LE}
      - loop: N1
        max: 200
        contains:
          - {segment: N1}
          - {segment: N2, max: 2}
          - {segment: IN2, max: many}
          - {segment: N3, max: 2}
          - {segment: N4}
          - {segment: QTY, max: many}
          - {segment: NX2, max: many}
          - {segment: REF, max: 12}
          - {segment: PER, max: 3}
          - {segment: SI, max: many}
          - {segment: DTM}
          - {segment: FOB}
          - {segment: SCH, max: 200}
          - {segment: TD1, max: 2}
          - {segment: TD5, max: 12}
          - {segment: TD3, max: 12}
          - {segment: TD4, max: 5}
          - {segment: PKG, max: 200}
          - loop: LDT
            max: many
            contains:
              - {segment: LDT}
              - {segment: MAN, max: 10}
              - {segment: QTY, max: 5}
              - {segment: MSG}
              - {segment: MTX, max: many}
              - {segment: REF, max: 3}
      - loop: SLN
        max: 1000
        contains:
          - {segment: SLN}
          - {segment: MSG, max: many}
          - {segment: MTX, max: many}
          - {segment: SI, max: many}
          - {segment: PID, max: 1000}
          - {segment: PO3, max: 104}
          - {segment: TC2, max: 2}
          - loop: SAC
            max: 10
            contains: *sac
          - {segment: DTM, max: 10}
          - {segment: CTP, max: 25}
          - {segment: PAM, max: 10}
          - {segment: PO4}
          - {segment: TAX, max: 3}
          - {segment: ADV, max: many}
          - loop: QTY
            max: many
            contains: *qty
          - loop: N9
            max: many
            contains:
              - {segment: N9}
              - {segment: DTM, max: many}
              - {segment: MSG, max: many}
              - {segment: MTX, max: many}
              - {segment: PWK, max: many}
              - {segment: EFI, max: many}
          - loop: N1
            max: 10
            contains:
              - {segment: N1}
              - {segment: N2, max: 2}
              - {segment: IN2, max: many}
              - {segment: N3, max: 2}
              - {segment: N4}
              - {segment: NX2, max: many}
              - {segment: REF, max: 12}
              - {segment: PER, max: 3}
              - {segment: SI, max: many}
      - loop: AMT
        max: many
        contains:
          - {segment: AMT}
          - {segment: REF}
          - {segment: PCT, max: many}
      - loop: LM
        max: many
        contains: *lm

summary:
  - loop: CTT
    max: many  # Stedi gives an array even where the standard allows one.
    contains:
      - {segment: CTT}
      - {segment: AMT, max: 5}
  - {segment: SE, required: true}
