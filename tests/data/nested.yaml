# A made-up set with every shape that a guide can have: levels, variants, a bounded loop, a single ancestor.
version: 1
transaction_set: 999
releases: [005010]
fragment_on: LIN
heading:
  - {segment: ST, required: true}
  - {segment: BIA, required: true}
  - {segment: REF, name: Order Number, when: {01: PO}}
  - {segment: REF, name: Other Number, max: many, when: {01: [IA, ZZ]}}
  - {loop: BUYER, name: Buyer, contains: [{segment: N1, when: {01: BY}}, {segment: N3}]}
  - {loop: STORE, name: Store, max: many, contains: [{segment: N1, when: {01: ST}}, {segment: N3}]}
detail:
  - loop: S
    name: Shipment
    contains:
      - {segment: HL, when: {03: S}}
      - {segment: DTM}
      - loop: O
        name: Order
        max: many
        contains:
          - {segment: HL, when: {03: O}}
          - {segment: REF, max: many}
          - &item
            loop: LIN
            max: many
            contains:
              - {segment: LIN}
              - {segment: LS}
              - {loop: QTY, max: many, contains: [{segment: QTY}, {segment: DTM}]}
              - {segment: LE}
          - {segment: PER, max: many}
          - loop: P
            name: Pack
            max: many
            contains:
              - {segment: HL, when: {03: P}}
              - {segment: MAN}
              - *item
          - {loop: T, name: Tare, max: many, contains: [{segment: HL, when: {03: T}}, {segment: MAN}]}
summary:
  - {segment: CTT}
  - {segment: SE, required: true}
segments:
  HL: {name: Hierarchical Level}
  BIA:
    elements:
      07: N2 Amount
    repeats: [03]
