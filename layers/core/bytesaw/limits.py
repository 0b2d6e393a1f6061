"""Every stated limit, ours and the services'. docs/limits.md lists them for users."""

KB = 1024
MB = 1024 * KB

# Ranges. A Map's results must fit one 256 KiB state, so ranges grow instead of multiplying.
MIN_RANGE_BYTES = 4 * MB
MAX_RANGE_BYTES = 64 * MB
RANGE_PIECES = 2_000
RANGES = 5_000
WINDOW_BYTES = 128 * MB  # of a survey. A source of no more than two windows has none.
SEAM_BYTES = 8 * MB  # of a window that its summary carries, for the scan to read
SURVEY_WORKERS = 4  # with fewer, a survey costs a local run more time than it saves

# Without --workers. A worker takes about 0.15 s of CPU to start.
SOLO_SECONDS = 3  # of work left, below which none is started
WORKER_SECONDS = 1  # of work left, for each process beyond that
LARGE_SOURCE_BYTES = 1024 * MB  # from this size on, workers start at once and may survey

# Requests to S3 that overlap with work
IN_FLIGHT_BYTES = 32 * MB  # that one stream of reads or writes holds
S3_BODY_RETRIES = 5  # in a row, for a body that breaks after a 200

# What a receipt or manifest lists in full. The rest is counted.
LISTED_FAULTS = 100
WARNING_KINDS = 200
WARNING_PLACES = 3

# Settings and names
SETTINGS_BYTES = 16 * MB
SETTINGS_NODES = 1_000_000
SETTINGS_DEPTH = 100
NAME_BYTES = 200

# Compressed sources. Business files shrink 5 to 100 times; only a bomb, or one record repeated, nears 1,000.
EXPANSION_RATIO = 500
EXPANSION_FREE_BYTES = 256 * MB  # expansion up to this size is never refused
ZIP_MEMBERS = 2_000  # one invocation starts all their runs
ZIP_DIRECTORY_BYTES = 8 * MB

# In the stack, one invocation unpacks a source, since a decompressor's state cannot be saved.
STACK_UNPACKED_BYTES = 20 * 1024 * MB
STACK_SLOWLY_UNPACKED_BYTES = 5 * 1024 * MB  # bz2 and xz

# In the stack, one invocation merges a bucket, and one writes the rejects file, since a piece is one write.
STACK_BUCKET_BYTES = 8 * 1024 * MB  # /tmp holds 10 GB
STACK_BUCKET_KEYS = 300_000
STACK_SEARCHED_BYTES = 30 * 1024 * MB  # of a source that is searched for a few rejected keys
STACK_REPARSED_BYTES = 5 * 1024 * MB  # of one whose every row is parsed again

# Flat files
RECORD_BYTES = 8 * MB
COLUMNS = 20_000
TITLE_ROWS = 100
KEY_CHARACTERS = 4_096

# X12
BATCH_SIZE = 50_000
LINES_BATCH_SIZE = 1_000_000
LINES_SOURCE_BYTES = 16 * MB  # that one piece of JSON Lines covers, which is 10 to 20 times as large
LINES_TRANSACTIONS = 40_000
FRAGMENT_BYTES = 8 * MB
UNCUT_BYTES = 32 * MB  # of source in one item, or outside the fragment loop
UNCUT_SPANS = 50_000  # times that a transaction leaves the fragment loop and returns to it
SEGMENT_BYTES = 1 * MB
BINARY_BYTES = 32 * MB
STRAY_TEXT_BYTES = 1 * MB
PARTNER_PAIRS = 2_000  # in one source, for X12 output, which keeps a counter for each
CONTROL_NUMBER = 999_999_999
LOOP_DEPTH = 20
GUIDE_NODES = 50_000
GUIDE_VARIANT_PAIRS = 100_000  # in a Stedi guide, whose variants are each compared with each

# Duplicates
CLAIM_UNITS = 50_000  # transactions in one record of what has gone out
CLAIMS_READ = 500  # of those records in one chain, for partners who use one ISA13 again and again

SETTLE_SECONDS = 24 * 3600  # the most that --settle may ask for

# Delivery
SFTP_CONNECTIONS = 16

# The API
DEFAULT_PAGE_ITEMS = 100
PAGE_ITEMS = 500
PAGE_BUDGET = 12_000  # for one page: enough to search about 150,000 transactions, or 600 runs
DOWNLOAD_SECONDS = 3_600
API_KEY_SECONDS = 60  # that a key which has been changed may still work

# Webhooks
WEBHOOK_BODY_BYTES = 1_000_000  # a body is shorter than this
WEBHOOK_CONCURRENCY = 64
WEBHOOK_TIMEOUT_SECONDS = 60
WEBHOOK_RETRIES = 100
WEBHOOK_DELAY_SECONDS = 900  # the longest that SQS delays a message
SIGNING_KEY_MIN_BYTES = 24  # as Standard Webhooks asks

# EventBridge. Most Regions take 1 MB a request, but not all.
PUT_EVENTS_ENTRIES = 10
PUT_EVENTS_BYTES = 256_000
