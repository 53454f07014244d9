"""Three models get plainer names. Their tables keep theirs, so that nothing in the database changes."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Stretch", "memory_stretch"),
                migrations.AlterModelTable("Atlas", "memory_atlas"),
                migrations.AlterModelTable("Sheet", "memory_sheet"),
                migrations.RenameModel("Stretch", "LedgerEntry"),
                migrations.RenameModel("Atlas", "SpaceMap"),
                migrations.RenameModel("Sheet", "PointBatch"),
                migrations.RenameField("PointBatch", "atlas", "space_map"),
                migrations.AlterField(
                    "PointBatch",
                    "space_map",
                    models.ForeignKey(
                        "memory.SpaceMap", models.CASCADE, related_name="batches", db_column="atlas_id"
                    ),
                ),
                migrations.AlterField(
                    "SpaceMap",
                    "space",
                    models.OneToOneField(
                        "memory.Space",
                        models.CASCADE,
                        primary_key=True,
                        serialize=False,
                        related_name="space_map",
                    ),
                ),
            ]
        )
    ]
