import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0009_forgetting"),
    ]

    operations = [
        migrations.CreateModel(
            name="DefinedProfile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("prefix", models.CharField(max_length=200)),
                ("name", models.CharField(max_length=64)),
                ("base", models.CharField(max_length=64)),
                ("budget", models.IntegerField()),
                ("least_need", models.FloatField()),
                ("price", models.FloatField()),
                ("pinned_share", models.FloatField()),
                ("dossier_share", models.FloatField()),
                ("kinds", models.JSONField(default=list)),
                ("is_default", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("receipt_id", models.BigIntegerField()),
                ("space_id", models.BigIntegerField(default=0)),
                ("memory_id", models.BigIntegerField(default=0)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("helped", "Helped"),
                            ("irrelevant", "Irrelevant"),
                            ("wrong", "Wrong"),
                            ("missing", "Missing"),
                        ],
                        max_length=16,
                    ),
                ),
                ("note", models.TextField(default="")),
                ("settled", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "db_table": "feedback",
            },
        ),
        migrations.AddField(
            model_name="memoryuse",
            name="estimated",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="memoryuse",
            name="used",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="pastuses",
            name="judged",
            field=models.IntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="pastuses",
            name="settled",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="pastuses",
            name="used",
            field=models.IntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="turnreceipt",
            name="messages_seen",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="turnreceipt",
            name="reply_ids",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="turnreceipt",
            name="used_count",
            field=models.IntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="turnreceipt",
            index=models.Index(
                condition=models.Q(("messages_seen__isnull", False)),
                fields=["id"],
                name="turn_receipts_awaiting",
            ),
        ),
        migrations.AddIndex(
            model_name="turnreceipt",
            index=models.Index(
                condition=models.Q(("used_count__isnull", False)),
                fields=["created_at"],
                name="turn_receipts_judged",
            ),
        ),
        migrations.AddConstraint(
            model_name="definedprofile",
            constraint=models.UniqueConstraint(fields=("prefix", "name"), name="one_profile_per_name"),
        ),
        migrations.AddConstraint(
            model_name="definedprofile",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_default", True)), fields=("prefix",), name="one_default_profile"
            ),
        ),
        migrations.AddIndex(
            model_name="feedback",
            index=models.Index(fields=["space_id", "memory_id"], name="feedback_memory"),
        ),
        migrations.AddConstraint(
            model_name="feedback",
            constraint=models.UniqueConstraint(
                fields=("receipt_id", "memory_id", "verdict"), name="one_verdict"
            ),
        ),
    ]
