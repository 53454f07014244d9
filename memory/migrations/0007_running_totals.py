from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0006_tool_files"),
    ]

    operations = [
        migrations.CreateModel(
            name="RunningTotal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("labels", models.TextField()),
                ("value", models.FloatField(default=0)),
            ],
            options={
                "db_table": "running_totals",
                "constraints": [
                    models.UniqueConstraint(fields=("name", "labels"), name="one_total_per_series")
                ],
            },
        ),
    ]
