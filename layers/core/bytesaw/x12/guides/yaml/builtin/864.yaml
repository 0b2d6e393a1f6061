# Both releases have this structure; their differences are all in dictionary.yaml.
version: 1
transaction_set: 864
name: Text Message
releases: [004010, 005010]
fragment_on: MIT

heading:
  - {segment: ST, required: true}
  - {segment: BMG, required: true}
  - {segment: DTM, max: 10}
  - loop: N1
    max: 200
    contains: &n1
      - {segment: N1}
      - {segment: N2, max: 2}
      - {segment: N3, max: 2}
      - {segment: N4}
      - {segment: REF, max: 12}
      - {segment: PER, max: 3}

detail:
  - loop: MIT
    max: many
    required: true
    contains:
      - {segment: MIT}
      - loop: N1
        max: 200
        contains: *n1
      - {segment: MSG, max: 100000, required: true}

summary:
  - {segment: SE, required: true}
