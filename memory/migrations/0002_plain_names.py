"""Some models and fields get plainer names. Tables and columns keep theirs: the database does not change."""

from django.db import migrations, models
from django.db.migrations.operations.base import Operation


def renamed(model: str, old: str, new: str, field: models.Field) -> list[Operation]:
    return [migrations.RenameField(model, old, new), migrations.AlterField(model, new, field)]


MAP = models.ForeignKey("memory.SpaceMap", models.CASCADE, related_name="batches", db_column="atlas_id")
OWED = models.Q(dossier_owed_since__isnull=False)
RENAMES = [
    migrations.AlterModelTable("Stretch", "memory_stretch"),
    migrations.AlterModelTable("Atlas", "memory_atlas"),
    migrations.AlterModelTable("Sheet", "memory_sheet"),
    migrations.RenameModel("Stretch", "LedgerEntry"),
    migrations.RenameModel("Atlas", "SpaceMap"),
    migrations.RenameModel("Sheet", "PointBatch"),
    *renamed("PointBatch", "atlas", "space_map", MAP),
    migrations.RemoveIndex("Entity", "digests_owed"),
    *renamed("Entity", "digest", "dossier", models.TextField(default="", db_column="digest")),
    *renamed(
        "Entity",
        "digest_sources",
        "dossier_sources",
        models.JSONField(default=list, db_column="digest_sources"),
    ),
    *renamed(
        "Entity",
        "digest_owed_since",
        "dossier_owed_since",
        models.DateTimeField(null=True, db_column="digest_owed_since"),
    ),
    migrations.AddIndex(
        "Entity", models.Index(fields=["dossier_owed_since"], condition=OWED, name="digests_owed")
    ),
    *renamed("TurnReceipt", "digests", "derived", models.JSONField(null=True, db_column="digests")),
    *renamed("TrialReceipt", "digests", "derived", models.JSONField(null=True, db_column="digests")),
]


class Migration(migrations.Migration):
    dependencies = [("memory", "0001_initial")]
    operations = [migrations.SeparateDatabaseAndState(state_operations=RENAMES)]
