# A NACHA (ACH) file as one JSON file for each batch, with the batch's and the file's control totals checked:
#   bytesaw partition payroll.ach batches/ --by batch --layout examples/ach.yaml
# For a file with no line ends, add `record_length: 94`. The names are those of domestic batches, such as PPD and CCD.
version: 1
type: {start: 1, length: 1}
padding: "9"
records:
  "1": {omit: true}
  "5":
    opens: true
    columns:
      - {name: serviceClass, start: 2, length: 3}
      - {name: company, length: 16}
      - {name: discretionaryData, length: 20}
      - {name: companyId, length: 10}
      - {name: entryClass, length: 3}
      - {name: description, length: 10}
      - {name: descriptiveDate, length: 6}
      - {name: effectiveDate, length: 6}
      - {name: settlementDay, length: 3}
      - {name: originatorStatus, length: 1}
      - {name: originatingBank, length: 8}
      - {name: batch, length: 7}
  "6":
    rows: entries
    columns:
      - {name: code, start: 2, length: 2}
      - {name: routing, length: 9}
      - {name: account, length: 17}
      - {name: amount, length: 10, type: number, decimals: 2}
      - {name: id, length: 15}
      - {name: name, length: 22}
      - {name: discretionaryData, length: 2}
      - {name: hasAddenda, length: 1, type: boolean}
      - {name: trace, length: 15}
      - {name: bank, start: 4, length: 8, type: integer, omit: true}
  "7":
    rows: addenda
    columns:
      - {name: addendaType, start: 2, length: 2}
      - {name: text, length: 80}
      - {name: sequence, length: 4}
      - {name: entry, length: 7}  # the last seven digits of its entry's trace
  "8":
    closes: order
    omit: true
    columns:
      - {name: count, start: 5, length: 6, type: integer}
      - {name: hash, length: 10, type: integer}
      - {name: debits, length: 12, type: number, decimals: 2}
      - {name: credits, length: 12, type: number, decimals: 2}
      - {name: rest, length: 50}
    checks:
      - &count {column: count, of: ["6", "7"]}
      - &hash {column: hash, sum: bank, of: ["6"], digits: 10}
      - &debits
        column: debits
        sum: amount
        of: ["6"]
        where: {code: [26, 27, 28, 29, 36, 37, 38, 39, 46, 47, 48, 49, 55, 56]}
      - &credits
        column: credits
        sum: amount
        of: ["6"]
        where: {code: [21, 22, 23, 24, 31, 32, 33, 34, 41, 42, 43, 44, 51, 52, 53, 54]}
  "9":
    closes: file
    columns:
      - {name: batches, start: 2, length: 6, type: integer}
      - {name: blocks, length: 6}
      - {name: count, length: 8, type: integer}
      - {name: hash, length: 10, type: integer}
      - {name: debits, length: 12, type: number, decimals: 2}
      - {name: credits, length: 12, type: number, decimals: 2}
      - {name: rest, length: 39}
    checks:
      - {column: batches, of: ["5"]}
      - *count
      - *hash
      - *debits
      - *credits
