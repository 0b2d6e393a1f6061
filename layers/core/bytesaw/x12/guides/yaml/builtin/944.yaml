# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 944
name: Warehouse Stock Transfer Receipt Advice
releases: [004010, 005010]
fragment_on: W07

heading:
  - {segment: ST, required: true}
  - {segment: W17, required: true}
  - loop: N1
    max: 10
    required: true
    contains:
      - {segment: N1}
      - {segment: N2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: PER, max: 5}
  - {segment: N9, max: 10}
  - {segment: G61, max: 3}
  - {segment: G62, max: 5}
  - {segment: NTE, max: 20}
  - {segment: W08}
  - {segment: W18, max: 10}
  - {segment: G08, max: 2}

detail:
  - loop: W07
    max: many
    required: true
    contains:
      - {segment: W07}
      - {segment: G69, max: 5}
      - {segment: N9, max: 200}
      - {segment: W20, max: 2}
      - loop: W13
        max: 50
        contains:
          - {segment: W13}
          - {segment: N9, max: 200}

summary:
  - {segment: W14, required: true}
  - {segment: SE, required: true}
