# What 005010 added is accepted in 004010 too, for the releases between them.
version: 1
transaction_set: 820
name: Payment Order/Remittance Advice
releases: [004010, 005010]
fragment_on: RMR

heading:
  - {segment: ST, required: true}
  - {segment: BPR, required: true}
  - {segment: NTE, max: many}
  - {segment: TRN}
  - {segment: CUR}
  - {segment: REF, max: many}
  - {segment: DTM, max: many}
  - loop: N1
    max: many
    contains:
      - {segment: N1}
      - &party
        - {segment: N2, max: many}
        - {segment: N3, max: many}
        - {segment: N4}
        - {segment: REF, max: many}
        - {segment: PER, max: many}
      - {segment: RDM}
      - {segment: DTM}

detail:
  - loop: ENT
    max: many
    contains:
      - {segment: ENT}
      - &accounting
        - loop: FA1
          max: many
          contains:
            - {segment: FA1}
            - {segment: FA2, max: many, required: true}
      - loop: NM1
        max: many
        contains:
          - {segment: NM1}
          - *party
      - loop: ADX
        max: many
        contains:
          - {segment: ADX}
          - {segment: NTE, max: many}
          - {segment: PER, max: many}
          - {segment: DTM}
          - &references
            - loop: REF
              max: many
              contains:
                - {segment: REF}
                - {segment: DTM, max: many}
          - &items
            - loop: IT1
              max: many
              contains:
                - {segment: IT1}
                - {segment: RPA}
                - {segment: QTY}
                - loop: REF
                  max: many
                  contains:
                    - {segment: REF}
                    - {segment: DTM}
                - loop: SAC
                  max: many
                  contains:
                    - {segment: SAC}
                    - {segment: TXI, max: many}
                    - {segment: DTM, max: 10}
                - loop: SLN
                  max: many
                  contains:
                    - {segment: SLN}
                    - *references
                    - loop: SAC
                      max: many
                      contains:
                        - {segment: SAC}
                        - {segment: TXI, max: many}
          - *accounting
      - loop: RMR
        max: many
        contains:
          - {segment: RMR}
          - {segment: NTE, max: many}
          - {segment: REF, max: many}
          - {segment: DTM, max: many}
          - {segment: VEH}
          - *items
          - loop: ADX
            max: many
            contains:
              - {segment: ADX}
              - {segment: NTE, max: many}
              - {segment: PER, max: many}
              - *references
              - *items
          - *accounting
  - loop: TXP
    max: many
    contains:
      - {segment: TXP}
      - {segment: TXI, max: many}
      - {segment: REF, max: many}
      - {segment: DTM, max: many}
  - loop: DED
    max: many
    contains:
      - {segment: DED}
  - loop: LX
    max: many
    contains:
      - {segment: LX}
      - {segment: REF, max: many}
      - {segment: TRN, max: many}
      - loop: NM1
        max: many
        contains:
          - {segment: NM1}
          - {segment: REF, max: many}
          - {segment: G53}
          - loop: AIN
            max: many
            contains:
              - {segment: AIN}
              - {segment: QTY, max: many}
              - {segment: DTP, max: many}
          - loop: PEN
            max: many
            contains:
              - {segment: PEN}
              - {segment: AMT, max: many}
              - {segment: DTP, max: many}
              - loop: INV
                max: many
                contains:
                  - {segment: INV}
                  - {segment: DTP, max: many}
  - loop: N9
    max: many  # Stedi gives an array even where the standard allows one.
    contains:
      - {segment: N9}
      - {segment: REF, max: many}
      - loop: AMT
        max: many
        contains:
          - {segment: AMT}
          - {segment: REF, max: many}
      - loop: N1
        max: many
        contains:
          - {segment: N1}
          - {segment: REF, max: many}
          - loop: EMS
            max: many
            contains:
              - {segment: EMS}
              - {segment: ATN, max: many}
              - {segment: AIN, max: many}
              - {segment: PYD, max: many}
  - loop: RYL
    max: many
    contains:
      - {segment: RYL}
      - loop: NM1
        max: many
        contains:
          - {segment: NM1}
          - loop: LOC
            max: many
            contains:
              - {segment: LOC}
              - loop: PID
                max: many
                contains:
                  - {segment: PID}
                  - {segment: DTM}
                  - loop: PCT
                    max: many
                    contains:
                      - {segment: PCT}
                      - {segment: QTY}
                      - loop: AMT
                        max: many
                        contains:
                          - {segment: AMT}
                          - {segment: ADX, max: many}
          - loop: ASM
            max: many  # Stedi gives an array even where the standard allows one.
            contains:
              - {segment: ASM}
              - {segment: ADX}

summary:
  - {segment: SE, required: true}
