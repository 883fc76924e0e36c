"""Writes the schema of each format that tmbot reads, from the declaration that reads it."""

from tmbot.base.data import to_json
from tmbot.base.files import write_into
from tmbot.base.schemas import FOLDER
from tmbot.base.shapes import Schema
from tmbot.config.file import SettingsFile
from tmbot.evaluation.retrieval.loading import rows_schema
from tmbot.fleet.plan import PlanFile
from tmbot.fleet.store import ShardFile
from tmbot.fleet.table import TableFile
from tmbot.history.formats import EpisodeLine, ManifestFile, SourcesFile
from tmbot.history.readings import ReadingsFile
from tmbot.history.rulings import RulingsFile
from tmbot.holdout.cases import CasesFile
from tmbot.holdout.labels_file import labels_schema
from tmbot.holdout.predictions import PredictionsFile
from tmbot.model.corrections import CorrectionsFile
from tmbot.triage.checking import ReadingRecord

# The name of the file, its title, and the declaration's schema.
DECLARED: tuple[tuple[str, str, Schema], ...] = (
    ("config", "tmbot settings: the file .github/tmbot.yml", SettingsFile.schema()),
    ("claims", "tmbot corrections: the file .tmbot/claims.yml", CorrectionsFile.schema()),
    (
        "history-sources",
        "A dataset's sources.json: what `tmbot history fetch` asks for",
        SourcesFile.schema(),
    ),
    ("history-episodes", "One line of a dataset's episodes.jsonl", EpisodeLine.schema()),
    ("history-manifest", "A dataset's manifest.json", ManifestFile.schema()),
    ("history-rulings", "tmbot rulings: the file rulings.json", RulingsFile.schema()),
    ("history-readings", "tmbot recorded readings: the file readings.json", ReadingsFile.schema()),
    ("reading", "A reading of one report, for tmbot triage --reading", ReadingRecord.schema()),
    ("fleet", "tmbot fleet table: the file fleet.json", TableFile.schema()),
    ("fleet-plan", "tmbot fleet plan: the file plan.json", PlanFile.schema()),
    ("fleet-shard", "tmbot fleet shard: the file shard-N.json", ShardFile.schema()),
    ("retrieval-rows", "Rows for tmbot eval retrieval", rows_schema()),
    ("holdout-labels", "tmbot holdout labels. `tmbot holdout review` checks more", labels_schema()),
    ("holdout-cases", "tmbot holdout cases: a manifest without its labels", CasesFile.schema()),
    ("holdout-predictions", "tmbot holdout predictions", PredictionsFile.schema()),
)


def generated() -> dict[str, str]:
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": to_json(draft | {"title": title} | schema) for name, title, schema in DECLARED
    }


if __name__ == "__main__":
    write_into(FOLDER, generated())
