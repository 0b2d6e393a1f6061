# What 005010 added is accepted in 004010 too, for the releases between them. `only` marks where they disagree.
# The standard lets any HL level stand under any other. The nestings in use are spelled out, each with the same data.
# Every level added here costs about 60 entries when the guide is loaded, which is why rare ones go less deep.
version: 1
transaction_set: 856
name: Ship Notice/Manifest
releases: [004010, 005010]
fragment_on: I

heading:
  - {segment: ST, required: true}
  - {segment: BSN, required: true}
  - {segment: DTM, max: 10}

detail:
  - loop: S
    name: Shipment
    max: many
    required: true
    contains:
      - {segment: HL, when: {03: S}}
      - &data
        - {segment: LIN}
        - {segment: SN1}
        - {segment: SLN, max: 1000}
        - {segment: PRF}
        - {segment: PO4}
        - {segment: PID, max: 200}
        - {segment: MEA, max: 40}
        - {segment: PWK, max: 25}
        - {segment: PKG, max: 25}
        - {segment: TD1, max: 20}
        - {segment: TD5, max: 12}
        - {segment: TD3, max: 12, only: 004010}
        - loop: TD3
          max: 12
          only: 005010
          contains:
            - {segment: TD3}
            - {segment: AT9}
        - {segment: TD4, max: 5}
        - {segment: TSD}
        - {segment: REF, max: many}
        - {segment: PER, max: 3}
        - loop: LH1
          max: 100
          contains:
            - {segment: LH1}
            - {segment: LH2, max: 4}
            - {segment: LH3, max: 12}
            - {segment: LFH, max: 20}
            - {segment: LEP, max: many}
            - {segment: LH4, only: 004010}
            - {segment: LH4, max: 4, only: 005010}
            - {segment: LHT, max: 3}
            - {segment: LHR, max: 10}
            - {segment: PER, max: 5}
            - {segment: LHE}
        - loop: CLD
          max: 200
          contains:
            - {segment: CLD}
            - {segment: REF, max: 200}
            - {segment: DTP}
        - {segment: MAN, max: many}
        - {segment: DTM, max: 10}
        - {segment: FOB}
        - {segment: PAL}
        - loop: N1
          max: 200
          contains:
            - {segment: N1}
            - {segment: N2, max: 2}
            - {segment: N3, max: 2}
            - {segment: N4}
            - {segment: REF, max: 12}
            - {segment: PER, max: 3}
            - {segment: FOB}
        - {segment: SDQ, max: 50}
        - {segment: ETD}
        - {segment: CUR}
        - loop: SAC
          max: many
          contains:
            - {segment: SAC}
            - {segment: CUR}
        - {segment: GF}
        - {segment: YNQ, max: 10}
        - loop: LM
          max: 10
          contains:
            - {segment: LM}
            - {segment: LQ, max: 100, required: true}
        - loop: V1
          max: many
          contains:
            - {segment: V1}
            - {segment: R4, max: many}
            - {segment: DTM, max: many}
      - loop: O
        name: Order
        max: many
        contains:
          - {segment: HL, when: {03: O}}
          - *data
          - loop: T
            name: Tare
            max: many
            contains:
              - {segment: HL, when: {03: T}}
              - *data
              - &pack
                loop: P
                name: Pack
                max: many
                contains:
                  - {segment: HL, when: {03: P}}
                  - *data
                  - &packed_item
                    loop: I
                    name: Item
                    max: many
                    contains:
                      - {segment: HL, when: {03: I}}
                      - *data
                      - &bare_item
                        loop: I
                        name: Item
                        max: many
                        contains:
                          - {segment: HL, when: {03: I}}
                          - *data
                      - &bare_other
                        loop: other
                        name: Other
                        max: many
                        contains:
                          - {segment: HL}
                          - *data
                  - &small_pack
                    loop: P
                    name: Pack
                    max: many
                    contains:
                      - {segment: HL, when: {03: P}}
                      - *data
                      - *bare_item
                  - &small_other
                    loop: other
                    name: Other
                    max: many
                    contains:
                      - {segment: HL}
                      - *data
                      - *bare_item
              - &item
                loop: I
                name: Item
                max: many
                contains:
                  - {segment: HL, when: {03: I}}
                  - *data
                  - *bare_item
                  - &bare_pack
                    loop: P
                    name: Pack
                    max: many
                    contains:
                      - {segment: HL, when: {03: P}}
                      - *data
                  - *bare_other
          - *pack
          - &ordered_item
            loop: I
            name: Item
            max: many
            contains:
              - {segment: HL, when: {03: I}}
              - *data
              - *bare_item
              - *bare_pack
              - loop: T
                name: Tare
                max: many
                contains:
                  - {segment: HL, when: {03: T}}
                  - *data
                  - *bare_pack
              - loop: O
                name: Order
                max: many
                contains:
                  - {segment: HL, when: {03: O}}
                  - *data
              - *bare_other
          - *small_other
      - loop: T
        name: Tare
        max: many
        contains:
          - {segment: HL, when: {03: T}}
          - *data
          - loop: O
            name: Order
            max: many
            contains:
              - {segment: HL, when: {03: O}}
              - *data
              - *pack
              - *item
          - loop: P
            name: Pack
            max: many
            contains:
              - {segment: HL, when: {03: P}}
              - *data
              - *packed_item
              - *small_pack
              - &small_order
                loop: O
                name: Order
                max: many
                contains:
                  - {segment: HL, when: {03: O}}
                  - *data
                  - *bare_item
              - *small_other
          - *item
      - loop: P
        name: Pack
        max: many
        contains:
          - {segment: HL, when: {03: P}}
          - *data
          - *packed_item
          - *small_pack
          - *small_order
          - *small_other
      - *ordered_item
      - loop: E
        name: Equipment
        max: many
        contains:
          - {segment: HL, when: {03: E}}
          - *data
          - loop: O
            name: Order
            max: many
            contains:
              - {segment: HL, when: {03: O}}
              - *data
              - loop: T
                name: Tare
                max: many
                contains:
                  - {segment: HL, when: {03: T}}
                  - *data
                  - *small_pack
                  - *bare_item
              - *small_pack
              - &small_item
                loop: I
                name: Item
                max: many
                contains:
                  - {segment: HL, when: {03: I}}
                  - *data
                  - *bare_pack
          - loop: T
            name: Tare
            max: many
            contains:
              - {segment: HL, when: {03: T}}
              - *data
              - loop: O
                name: Order
                max: many
                contains:
                  - {segment: HL, when: {03: O}}
                  - *data
                  - *small_pack
                  - *bare_item
              - *small_pack
              - *bare_item
          - *small_pack
          - *small_item
      - loop: other
        name: Other
        max: many
        contains:
          - {segment: HL}
          - *data
          - *small_order
          - *bare_item

summary:
  - {segment: CTT}
  - {segment: SE, required: true}
