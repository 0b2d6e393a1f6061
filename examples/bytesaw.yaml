# Daily files that keep their names. {run} gives each its own folder, so that an order that returns,
# or a file that is shorter than yesterday's, clashes with nothing and leaves nothing stale.
version: 1

routes:
  - match: "*.csv"
    job: partition
    by: Order_ID
    name: "{source}/{run}/{key}.json"
    deliver:
      url: sftp://edi@sftp.example.com/orders/{date}
      # Put your server's key here. `ssh-keyscan HOST` prints it; check it with the server's owner.
      host_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIF8hBvQhCKCfNN/lRg9cb8bu2lP7mPRbHtVcd5JsljOS
      password: secretsmanager:bytesaw/sftp/warehouse
      done_file: "{source}/{run}/done"

  - match: "*.txt"
    job: split
    records: 8000
    preserve: [DTL]
    name: "{source}/{run}/{source}_{number}"
    deliver:
      url: sftp://edi@sftp.example.com/details/{date}
      host_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIF8hBvQhCKCfNN/lRg9cb8bu2lP7mPRbHtVcd5JsljOS
      password: secretsmanager:bytesaw/sftp/warehouse
      done_file: "{source}/{run}/done"

  - match: ["*.edi", "*.x12"]
    job: fragment
    name: "{source}/{run}/{transaction}"

# Uncomment to push events to a receiver of your own, such as examples/receiver.
# webhooks:
#   - name: erp
#     url: https://erp.example.com/hooks/edi
#     events: [fragment.processed.v2, transaction.processed.v2, file.failed.v2]
#     auth: {header: X-API-Key, secret: "secretsmanager:bytesaw/webhooks/erp#key"}
#     signing_secret: "secretsmanager:bytesaw/webhooks/erp#signing"
#     concurrency: 4
