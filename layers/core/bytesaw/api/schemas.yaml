# The components of the OpenAPI document. Its paths come from endpoints.py.
securitySchemes:
  key: {type: apiKey, in: header, name: Authorization, description: "The key, with or without `Key ` before it."}

parameters:
  execution_id: {name: execution_id, in: path, required: true, schema: &uuid {type: string, format: uuid}}
  transaction_id: {name: transaction_id, in: path, required: true, schema: *uuid}
  index: {name: index, in: path, required: true, schema: &count {type: integer, minimum: 0}}
  guide_id: {name: guide_id, in: path, required: true, schema: &text {type: string}}
  pageSize: {name: pageSize, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 100}}
  pageToken: {name: pageToken, in: query, schema: *text, description: The nextPageToken of the page before.}
  from: {name: from, in: query, schema: *count, description: The index to start at.}
  set: {name: set, in: query, schema: *text, description: ST01.}
  partner: {name: partner, in: query, schema: *text, description: "A partnership id, a profile id or an ISA id."}
  key: {name: key, in: query, schema: *text, description: "A whole key, in any case. Join several columns with `_`."}
  transactionControlNumber: {name: transactionControlNumber, in: query, schema: *text, description: ST02.}
  controlNumber: {name: controlNumber, in: query, schema: *text, description: "ST02, GS06 or ISA13."}
  status: {name: status, in: query, schema: *text, description: "One or more statuses, with commas between them."}
  name: {name: name, in: query, schema: *text, description: "A part of the source's name, in any case."}
  since: {name: since, in: query, schema: *text, description: Started at or after this date or time.}
  until: {name: until, in: query, schema: *text, description: Started before this date or time.}
  startDateTime: {name: startDateTime, in: query, schema: *text, description: Only what came after this time.}
  rejects_id: {name: rejects_id, in: path, required: true, schema: *text}
  kind: {name: kind, in: query, schema: &kind {enum: [heldBack, duplicate, fault]}}
  search: {name: search, in: query, schema: *text, description: "Part of an id, a control number or a reason."}
  transactionId: {name: transactionId, in: query, schema: *uuid}
  byte: {name: byte, in: query, schema: *count, description: An offset in the source.}
  executionId: {name: executionId, in: query, schema: *uuid, description: A run that had this guide of yours.}
  release: {name: release, in: query, schema: *text, description: For a guide of yours that covers several.}

schemas:
  Error:
    type: object
    required: [message, code]
    properties: {message: *text, code: *text}
  Download:
    type: object
    required: [documentDownloadUrl]
    properties:
      documentDownloadUrl: {type: string, format: uri, description: It needs no key. Send none with it.}
  Artifact:
    type: object
    required: [artifactType, usage, url, sizeBytes, model]
    properties:
      artifactType: *text
      usage: {enum: [input, output]}
      url: {type: string, format: uri}
      sizeBytes: *count
      model: {enum: [execution, transaction, fragment, piece, acknowledgment, rejects]}
  Tally:
    type: object
    required: [announced, heldBack]
    properties:
      announced: *count
      heldBack: *count
      duplicate: &duplicate {type: integer, minimum: 0, description: What had gone out before. Left out if none had.}
      inLines: {type: integer, minimum: 0, description: Transactions that went out as JSON Lines. Left out if none did.}
  Execution:
    type: object
    required: [executionId, status, job, createdAt, updatedAt, source, sizeBytes, artifacts, totals]
    properties:
      executionId: *uuid
      fileExecutionId: *uuid
      status: {enum: [IN_PROGRESS, COMPLETED, PARTIALLY_COMPLETED, FAILED, STOPPED]}
      startedBy: {enum: [command, stack]}
      canRetry: {type: boolean, description: Whether this API can start another attempt.}
      failedWebhookCount: {type: integer, description: "It stops at 1,000."}
      eventsUnsent: {type: boolean, description: The command stopped before it had sent the run's events.}
      job: {type: string, description: Empty if the settings gave the file no job.}
      direction: {enum: [INBOUND]}
      createdAt: &time {type: string, format: date-time}
      updatedAt: *time
      durationMs: {type: [integer, "null"], description: From the first attempt's start to the last one's end.}
      attempt: *count
      source: &source {type: object, required: [name], properties: {name: *text}}
      sizeBytes: *count
      artifacts: &artifacts {type: array, items: {$ref: "#/components/schemas/Artifact"}}
      transactionCount: *count
      pieceCount: *count
      faultCount: *count
      warningCount: *count
      totals:
        type: object
        properties:
          transactions: {$ref: "#/components/schemas/Tally"}
          pieces: {$ref: "#/components/schemas/Tally"}
          rejectedItems: {type: integer, minimum: 0, description: Left out if there are none.}
      records:
        type: [object, "null"]
        properties: {read: *count, written: *count, filtered: *count, envelope: *count, rejected: *count, duplicate: *duplicate}
      duplicateOf: {type: array, items: *uuid, description: The executions that had what is duplicate.}
  Replay:
    type: object
    required: [replayedCount]
    properties:
      replayedCount: {type: integer}

  RetryRequest:
    type: object
    oneOf: [{required: [executionId]}, {required: [condition]}]
    additionalProperties: false
    properties:
      executionId: *uuid
      condition:
        type: object
        required: [executionIds]
        properties: {executionIds: {type: array, items: *uuid, minItems: 1, maxItems: 1000}}
      currentSettings: {type: boolean, default: false, description: Use the settings as they are now.}
  Retry:
    oneOf:
      - $ref: "#/components/schemas/Attempt"
      - type: object
        description: The answer to a condition.
        required: [items]
        properties:
          items:
            type: array
            items:
              oneOf:
                - $ref: "#/components/schemas/Attempt"
                - type: object
                  required: [executionId, error]
                  properties: {executionId: *text, error: {$ref: "#/components/schemas/Error"}}
  Attempt:
    type: object
    required: [executionId, attempt, started]
    properties:
      executionId: {type: string, format: uuid, description: A new one if the settings shape pieces differently.}
      attempt: *count
      started: {type: boolean, description: False if this attempt was already under way.}
  Delivery:
    type: object
    required: [url, takes, status, owedCount, owedNames]
    properties:
      url: *text
      takes: {enum: [pieces, acknowledgments]}
      status: {enum: [DELIVERED, OWED, GIVEN_UP]}
      owedCount: *count
      owedNames: {type: array, items: *text, description: The first 20.}
  Webhooks:
    type: object
    required: [failedCount, canReplay]
    properties: {failedCount: *count, canReplay: {type: boolean, description: Whether POST /webhooks/replay is there.}}
  FailedWebhook:
    type: object
    required: [webhook, eventType, idempotencyKey, attempts, reason, failedAt]
    properties: {webhook: *text, eventType: *text, idempotencyKey: *text, attempts: *count, reason: *text, failedAt: *time}
  Fault:
    type: object
    required: [faultCode, faultMessage]
    properties: {faultCode: *text, faultMessage: *text, byte: {type: [integer, "null"]}}
  Warning:
    type: object
    required: [code, message, count, bytes]
    properties:
      code: *text
      message: *text
      count: *count
      bytes: {type: array, items: *count, description: The first few places.}
      locations: {type: array, items: {$ref: "#/components/schemas/Location"}, description: "The same places, for X12."}
      segment: *text
      element: {type: string, description: "Such as CLM02, or CLM05-01 for a component."}
  Location:
    type: object
    required: [byte]
    properties:
      byte: *count
      transaction: {type: integer, minimum: 1, description: Its place in the file. Left out outside any.}
      control: {type: string, description: ST02.}
      fragment: {type: integer, minimum: 0, description: Left out in the heading or summary.}
      position: {type: integer, minimum: 1, description: "Of the segment, where ST is 1."}
  Piece:
    type: object
    required: [pieceIndex, name, recordCount, artifacts]
    properties:
      fileExecutionId: *uuid
      pieceIndex: *count
      name: *text
      key: {oneOf: [*text, {type: array, items: *text}]}
      recordCount: *count
      artifacts: *artifacts
  Record:
    type: object
    required: [number, byte, text, omittedCharacters]
    properties:
      number: {type: integer, minimum: 1}
      byte: {type: integer, minimum: 0, description: Where it starts in the piece.}
      text: {type: string, description: "Without its line end or RDW, and cut at 5,000 characters."}
      omittedCharacters: *count
  Acknowledgment:
    type: object
    required: [fileExecutionId, acknowledgmentIndex, name, artifacts]
    properties: {fileExecutionId: *uuid, acknowledgmentIndex: *count, name: *text, artifacts: *artifacts}
  Withheld:
    type: object
    required: [kind, byte, faults]
    properties:
      kind: *kind
      byte: {type: [integer, "null"], description: "Where the transaction starts, or else where the fault is."}
      transactionNumber: {type: integer, minimum: 1, description: Its place in the file.}
      set: *text
      controlNumber: *text
      faults: {type: array, items: {$ref: "#/components/schemas/Fault"}}
      duplicateOf: *uuid
      unlistedFaultCount: {type: integer, description: Faults after this byte that its range did not record.}
  Located:
    type: object
    required: [byte]
    properties:
      byte: *count
      kind: {enum: [sent, heldBack, duplicate], description: Left out if no transaction is known to have the byte.}
      transactionId: *uuid
      transactionNumber: *count
      set: *text
      controlNumber: *text
      duplicateOf: *uuid
  RejectedItem:
    type: object
    required: [itemId, index, x12, errors, truncated, controlNumber, fragmentIndex, rejectsId, name, artifacts]
    properties:
      itemId: {type: [string, "null"]}
      index: {type: [integer, "null"]}
      x12: *text
      errors: {type: array, items: {type: object, required: [code, message, byte, position, segment, element]}}
      truncated: {type: boolean, description: Whether the artifact has more of its text or errors.}
      transactionId: *uuid
      transactionNumber: *count
      set: *text
      controlNumber: *text
      fragmentIndex: *count
      rejectsId: *text
      name: *text
      artifacts: *artifacts
  RejectedRow:
    type: object
    required: [byte, key, code, message]
    properties:
      line: {type: integer, description: "In the source, from 1."}
      record: {type: integer, description: "Instead of `line`, where records have a fixed length."}
      byte: *count
      key: {type: [string, "null"], description: Null if it cannot be told.}
      code: {enum: [REJECTED_ROW, REJECTED_KEY]}
      message: *text
  RejectedRows:
    type: object
    required: [rejectsId, name, reasons, artifacts]
    properties:
      rejectsId: *text
      name: *text
      reasons: {type: array, items: {$ref: "#/components/schemas/Warning"}}
      artifacts: *artifacts
  Party:
    type: object
    properties:
      applicationCode: *text
      isa: {type: object, properties: {qualifier: *text, id: *text}}
  Processed:
    type: object
    required: [transactionId, fileExecutionId, processedAt, fragments, partnership, x12, artifacts, idempotencyKey]
    properties:
      transactionId: *uuid
      fileExecutionId: *uuid
      direction: {enum: [INBOUND]}
      mode: {enum: [production, test, other]}
      processedAt: *time
      idempotencyKey: *text
      warningCount: *count
      rejectedItemCount: *count
      artifacts: *artifacts
      fragments:
        type: [object, "null"]
        properties: {batchSize: *count, fragmentCount: *count, keyName: *text, itemKeyName: *text}
      partnership:
        type: object
        properties:
          partnershipId: *text
          partnershipType: *text
          sender: &profile {type: object, properties: {profileId: *text}}
          receiver: *profile
      x12:
        type: object
        properties:
          transactionSetting:
            type: object
            properties: {guideId: &optional {type: [string, "null"]}, transactionSettingId: *text}
          metadata:
            type: object
            properties:
              interchange:
                type: object
                properties: {acknowledgmentRequestedCode: *text, controlNumber: &control {type: [integer, string]}}
              functionalGroup:
                type: object
                properties:
                  {controlNumber: *control, release: *text, date: *text, time: *text, functionalIdentifierCode: *text}
              transaction:
                type: object
                properties: {controlNumber: *text, transactionSetIdentifier: *text}
              sender: {$ref: "#/components/schemas/Party"}
              receiver: {$ref: "#/components/schemas/Party"}
  Transaction:
    allOf:
      - $ref: "#/components/schemas/Processed"
      - {type: object, required: [status, source], properties: {status: {enum: [succeeded]}, source: *source}}
  Fragment:
    allOf:
      - $ref: "#/components/schemas/Processed"
      - {type: object, required: [fragmentIndex], properties: {fragmentIndex: *count}}
  Guide:
    type: object
    required: [id, transactionSet, release, name, fragmentOn, builtIn]
    properties:
      id: *text
      transactionSet: *text
      release: *text
      name: *text
      nickname: {type: [string, "null"], description: Such as 837P.}
      fragmentOn: *optional
      builtIn: &flag {type: boolean}
  GuideNode:
    type: object
    required: [kind, id, key, repeats, required, loopName, isDefault, children]
    properties:
      kind: {enum: [segment, loop]}
      id: *text
      key: *text
      repeats: *flag
      required: *flag
      loopName: {type: [string, "null"], description: The `loop` setting that cuts on this loop.}
      isDefault: *flag
      children: &nodes {type: array, items: {$ref: "#/components/schemas/GuideNode"}}
  GuideTree:
    allOf:
      - $ref: "#/components/schemas/Guide"
      - type: object
        required: [areas]
        properties:
          areas: {type: array, items: {type: object, properties: {key: *text, entries: *nodes}}}
