# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 943
name: Warehouse Stock Transfer Shipment Advice
releases: [004010, 005010]
fragment_on: W04

heading:
  - {segment: ST, required: true}
  - {segment: W06, required: true}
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
  - {segment: W27, required: true}
  - {segment: W28}
  - {segment: W10}

detail:
  - loop: W04
    max: many
    required: true
    contains:
      - {segment: W04}
      - {segment: G69, max: 5}
      - {segment: N9, max: 200}
      - {segment: W20, max: 2}

summary:
  - {segment: W03, required: true}
  - {segment: SE, required: true}
