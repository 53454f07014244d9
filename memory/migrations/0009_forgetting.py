import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0008_rights"),
    ]

    operations = [
        migrations.CreateModel(
            name="SpaceErasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name_digest", models.CharField(db_index=True, max_length=32)),
                ("subtree", models.BooleanField(default=False)),
                ("runs", models.JSONField(default=list)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="purge",
            name="cleared",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="purge",
            name="fingerprints",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="purge",
            name="held_up",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="purge",
            name="subtree",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("conversation_name", models.CharField(max_length=200, null=True)),
                ("fingerprints", models.BinaryField()),
                ("generation", models.BigIntegerField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("space", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="memory.space")),
            ],
        ),
        migrations.CreateModel(
            name="ForgetRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("memory_ids", models.JSONField(default=list)),
                ("retired_ids", models.JSONField(default=list)),
                ("seen", models.BigIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memory.message"
                    ),
                ),
                ("space", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="memory.space")),
            ],
        ),
    ]
