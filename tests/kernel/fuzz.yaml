# Small enough to compile whole, with every type, fork and shape that the kernel knows.
version: 1
transaction_set: 123
releases: [005010]
fragment_on: AB
heading:
  - {segment: ST}
  - loop: O
    name: Order
    max: many
    contains:
      - {segment: HL, when: {03: O}}
      - {segment: REF, name: First, max: many, when: {01: [A, B]}}
      - {segment: REF, name: Second, when: {01: C, 04-01: D}}
      - &item
        loop: AB
        max: many
        balances: [AB02 = LX02 - AB04 + count(N3)]
        contains:
          - {segment: AB}
          - {segment: DTP, max: many}
          - {segment: LS}
          - {loop: N1, contains: [{segment: N1}, {segment: N3, max: 2, required: true}]}
          - {segment: LE}
          - {loop: LX, max: 3, numbered: true, contains: [{segment: LX, define: {elements: {1: N0 A, 2: R B}}}]}
      - {loop: P, name: Pack, max: many, contains: [{segment: HL, when: {03: P}}, *item]}
  - {segment: SE}
segments:
  AB:
    required: [01]
    repeats: [08, 09]
    max_repeats: {08: 2}
    lengths: {01: 1-20}
    elements: {1: AN A, 2: R B, 3: N0 C, 4: N2 D, 5: DT E, 6: TM F, 7: C001, 8: R G, 9: C001}
