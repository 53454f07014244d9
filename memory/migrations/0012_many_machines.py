import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0011_tidy")]

    operations = [
        migrations.AddField("space", "captured_on", models.DateField(null=True)),
        migrations.AddField("space", "captured_size", models.BigIntegerField(db_default=0, default=0)),
        migrations.AddField("snapshot", "place", models.CharField(db_default="", default="", max_length=300)),
        migrations.CreateModel(
            name="FilePart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(db_index=True, max_length=200)),
                ("number", models.IntegerField()),
                ("content", models.BinaryField()),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("name", "number"), name="one_part_per_number")
                ]
            },
        ),
    ]
