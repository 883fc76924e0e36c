"""How much tmbot reads before it refuses. docs/limits.md says the same to users."""

MIB = 1 << 20

DOCUMENT_BYTES = 4 * MIB  # a model, a sidecar, an export or a config
MODEL_LINES = 100_000
CLAIMS = 20_000  # in one model
SOURCE_BYTES = 16 * MIB  # a file of the project that a model cites
DATA_BYTES = 32 * MIB  # a corpus, a dataset file or a manifest
FLEET_BYTES = 1024 * MIB  # a shard, which holds the page of each repository
WORKBOOK_BYTES = 128 * MIB  # once unpacked
WORKBOOK_CELLS = 2_000_000  # of a sheet, up to its last row and column
HTTP_REPLY_BYTES = 32 * MIB
COMMAND_OUTPUT_BYTES = 1 * MIB
NESTING = 64
VALUES = 500_000  # in one JSON or YAML file, counted with every alias expanded
FINDINGS = 10_000
REPORTS = 20_000
REPORT_CHARACTERS = 1_000_000
