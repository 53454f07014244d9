import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Space",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                ("uid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("generation", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("erased", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("note", "Note"), ("fact", "Fact"), ("quote", "Quote")], max_length=10
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("current", "Current"),
                            ("revised", "Revised"),
                            ("retired", "Retired"),
                            ("erased", "Erased"),
                        ],
                        default="current",
                        max_length=10,
                    ),
                ),
                ("text", models.TextField()),
                ("digest", models.CharField(max_length=32)),
                ("category", models.CharField(default="", max_length=100)),
                ("role", models.CharField(default="", max_length=20)),
                ("speaker", models.CharField(default="", max_length=200)),
                ("lane", models.CharField(default="", max_length=100)),
                ("metadata", models.JSONField(default=dict)),
                ("position", models.IntegerField(null=True)),
                ("part", models.IntegerField(default=0)),
                ("at", models.DateTimeField()),
                ("first_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("pinned", models.BooleanField(default=False)),
                ("slot", models.CharField(default="", max_length=200)),
                ("about", models.JSONField(default=dict)),
                ("questions", models.JSONField(default=list)),
                ("changed", models.BigIntegerField()),
                (
                    "ended_with",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="replaces",
                        to="memory.memory",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.space"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("lane", models.CharField(max_length=100)),
                ("opened_by", models.CharField(default="", max_length=20)),
                ("message_count", models.IntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("captured_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("live_at", models.DateTimeField(db_index=True, null=True)),
                ("erased", models.BooleanField(default=False)),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.space"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="JobRun",
            fields=[
                ("name", models.CharField(max_length=50, primary_key=True, serialize=False)),
                ("every", models.FloatField(help_text="Seconds between runs.")),
                ("finished_at", models.DateTimeField()),
                ("seconds", models.FloatField()),
                (
                    "error",
                    models.CharField(
                        default="", help_text="The type of what the last run raised.", max_length=200
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KeptBrief",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(unique=True)),
                ("body", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="LaneMute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lane", models.TextField(unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "db_table": "lane_mutes",
            },
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("holder", models.CharField(max_length=32)),
                ("until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="LoginLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Mirror",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("folder", models.CharField(max_length=1000, unique=True)),
                ("space_name", models.CharField(max_length=200)),
                ("scheduled", models.BooleanField(default=False)),
                ("git", models.BooleanField(default=True)),
                ("generation", models.BigIntegerField(default=-1)),
                ("written_at", models.DateTimeField(null=True)),
                ("problems", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="ModelCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(db_index=True)),
                ("at", models.DateTimeField()),
                ("purpose", models.CharField(max_length=20)),
                ("model", models.CharField(max_length=300)),
                ("space_id", models.BigIntegerField(null=True)),
                ("input_tokens", models.IntegerField()),
                ("output_tokens", models.IntegerField(default=0)),
                ("failure", models.CharField(default="", max_length=40)),
            ],
        ),
        migrations.CreateModel(
            name="ModelSetup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "options",
                    models.JSONField(
                        default=dict, help_text="The model's settings at the server's last start."
                    ),
                ),
                (
                    "enrolled_at",
                    models.DateTimeField(help_text="When every conversation was in the ledger.", null=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PastUses",
            fields=[
                ("memory_id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("space_id", models.BigIntegerField(db_index=True)),
                ("count", models.IntegerField()),
            ],
            options={
                "db_table": "past_uses",
            },
        ),
        migrations.CreateModel(
            name="Pause",
            fields=[
                ("scope", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("setting", models.CharField(max_length=300)),
                ("cause", models.CharField(max_length=40)),
                ("detail", models.TextField(default="")),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField(null=True)),
                ("probe_at", models.DateTimeField()),
                ("failures", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Purge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("space_id", models.BigIntegerField()),
                ("space_name", models.CharField(max_length=200)),
                ("space_uid", models.UUIDField()),
                ("memory_ids", models.JSONField(default=list)),
                ("conversation_name", models.CharField(max_length=200, null=True)),
                ("whole_space", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SampleMark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("space_uid", models.UUIDField(unique=True)),
                ("began_at", models.DateTimeField()),
                ("complete", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="SignInAttempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.CharField(max_length=64)),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SpaceSetting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("prefix", models.CharField(max_length=200, unique=True)),
                ("quotes", models.BooleanField(null=True)),
                ("daily_ceiling", models.BigIntegerField(null=True)),
                ("message_days", models.IntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("prefix", models.CharField(default="", max_length=200)),
                ("read_only", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("stored_as", models.CharField(max_length=32)),
                ("size", models.BigIntegerField()),
                ("space_name", models.CharField(default="", max_length=200)),
                ("date_order", models.CharField(default="", max_length=3)),
                ("records_done", models.BigIntegerField(default=0)),
                ("attempts", models.IntegerField(default=0)),
                ("report", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("worked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("done_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("space", models.TextField(default="")),
                ("severity", models.CharField(max_length=10)),
                ("sentence", models.TextField()),
                ("advice", models.TextField()),
                ("link", models.TextField(default="")),
                ("opened_at", models.DateTimeField()),
                ("resolved_at", models.DateTimeField(null=True)),
                ("flapping", models.BooleanField(default=False)),
                ("gone_since", models.DateTimeField(null=True)),
                ("told", models.CharField(default="", max_length=10)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("resolved_at", None)),
                        fields=("space", "key"),
                        name="one_open_alert_per_key",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="AlertMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("body", models.JSONField()),
                ("attempts", models.IntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.CharField(default="", max_length=200)),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="memory.alert",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Atlas",
            fields=[
                (
                    "space",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="memory.space",
                    ),
                ),
                ("generation", models.BigIntegerField(default=0)),
                ("version", models.BigIntegerField(default=0)),
                ("layout", models.IntegerField(default=0)),
                ("basis", models.CharField(default="", max_length=200)),
                ("laid_count", models.IntegerField(default=0)),
                ("drift", models.IntegerField(default=0)),
                ("due_at", models.DateTimeField(null=True)),
                ("rests_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("names_owed", models.BooleanField(default=False)),
                ("touched_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("regions", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="GraphProgress",
            fields=[
                (
                    "space",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="graph",
                        serialize=False,
                        to="memory.space",
                    ),
                ),
                ("generation", models.BigIntegerField(default=0)),
                ("after_id", models.BigIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="IndexProgress",
            fields=[
                (
                    "space",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="index_progress",
                        serialize=False,
                        to="memory.space",
                    ),
                ),
                ("warmed", models.BigIntegerField(default=-1)),
                ("embedded", models.BigIntegerField(default=-1)),
                ("embedded_with", models.CharField(blank=True, max_length=48)),
                ("embedded_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "index_progress",
            },
        ),
        migrations.CreateModel(
            name="CachedSummary",
            fields=[
                (
                    "memory",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="memory.memory",
                    ),
                ),
                (
                    "changed",
                    models.BigIntegerField(help_text="The memory's `changed` when this was written."),
                ),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Encoding",
            fields=[
                (
                    "memory",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="encoding",
                        serialize=False,
                        to="memory.memory",
                    ),
                ),
                ("model", models.CharField(max_length=32)),
                ("key_kinds", models.BinaryField()),
                ("vectors", models.BinaryField()),
                ("wording_version", models.CharField(max_length=32)),
                ("wording", models.BinaryField()),
            ],
            options={
                "db_table": "index_encodings",
            },
        ),
        migrations.CreateModel(
            name="ContextReset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("space", models.TextField()),
                ("conversation", models.TextField()),
                ("after_receipt", models.BigIntegerField()),
                ("after_position", models.IntegerField()),
            ],
            options={
                "db_table": "context_resets",
                "constraints": [
                    models.UniqueConstraint(fields=("space", "conversation"), name="one_context_reset")
                ],
            },
        ),
        migrations.AddField(
            model_name="memory",
            name="conversation",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, to="memory.conversation"
            ),
        ),
        migrations.CreateModel(
            name="DailyLog",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(db_index=True)),
                ("writer", models.CharField(max_length=40)),
                ("size", models.BigIntegerField(default=0)),
                ("entries", models.IntegerField(default=0)),
                ("ceiling", models.BigIntegerField()),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.space"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=120)),
                ("name", models.CharField(max_length=120)),
                ("kind", models.CharField(default="", max_length=60)),
                ("memories", models.IntegerField(default=0)),
                ("digest", models.TextField(default="")),
                ("digest_sources", models.JSONField(default=list)),
                ("digest_owed_since", models.DateTimeField(null=True)),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.space"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entities",
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("stored", "Stored"),
                            ("said_again", "Said Again"),
                            ("revised", "Revised"),
                            ("retired", "Retired"),
                            ("restored", "Restored"),
                            ("pinned", "Pinned"),
                            ("unpinned", "Unpinned"),
                            ("edited", "Edited"),
                            ("erased", "Erased"),
                        ],
                        max_length=20,
                    ),
                ),
                ("by", models.CharField(max_length=40)),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="memory.memory"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FollowedLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("origin", models.CharField(max_length=200)),
                ("file", models.TextField()),
                ("entry_origin", models.CharField(max_length=200)),
                ("gone", models.BooleanField(default=False)),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.space"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LaneHour",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("prefix", models.TextField()),
                ("hour", models.DateTimeField()),
                ("lane", models.TextField()),
                ("turns", models.IntegerField()),
                ("first_contacts", models.IntegerField()),
                ("causes", models.JSONField()),
                ("latencies", models.JSONField()),
            ],
            options={
                "db_table": "lane_hours",
                "constraints": [
                    models.UniqueConstraint(fields=("prefix", "hour", "lane"), name="one_lane_hour")
                ],
            },
        ),
        migrations.CreateModel(
            name="MemoryUse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("receipt_id", models.BigIntegerField(db_index=True)),
                ("space_id", models.BigIntegerField()),
                ("memory_id", models.BigIntegerField()),
            ],
            options={
                "db_table": "memory_uses",
                "indexes": [
                    models.Index(fields=["space_id", "memory_id", "receipt_id"], name="memory_uses_memory")
                ],
            },
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "entity",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="memory.entity",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="memory.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.IntegerField()),
                ("external_id", models.CharField(db_index=True, max_length=200, null=True)),
                ("role", models.CharField(max_length=20)),
                ("name", models.CharField(default="", max_length=200)),
                ("text", models.TextField()),
                ("blocks", models.JSONField(null=True)),
                ("digest", models.CharField(max_length=32)),
                ("lane", models.CharField(max_length=100)),
                ("metadata", models.JSONField(default=dict)),
                ("bulk", models.BooleanField(default=False)),
                ("at", models.DateTimeField()),
                ("recorded_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("erased", models.BooleanField(default=False)),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="memory.conversation",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="memory",
            name="message",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="quotes",
                to="memory.message",
            ),
        ),
        migrations.CreateModel(
            name="InboxEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("draft", models.JSONField(null=True)),
                ("origin", models.CharField(max_length=200, null=True)),
                ("writer", models.CharField(max_length=40)),
                ("lane", models.CharField(max_length=100)),
                ("bulk", models.BooleanField(default=False)),
                ("size", models.IntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease", models.CharField(default="", max_length=32)),
                ("leased_until", models.DateTimeField(null=True)),
                ("attempts", models.IntegerField(default=0)),
                ("deferred_until", models.DateTimeField(null=True)),
                ("deferred_under", models.BigIntegerField(null=True)),
                ("cause", models.CharField(default="", max_length=40)),
                ("done_at", models.DateTimeField(null=True)),
                ("outcome", models.CharField(default="", max_length=20)),
                (
                    "memory",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="memory.memory"
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.space"
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="memory.message"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Refusal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cause", models.CharField(max_length=40)),
                ("writer", models.CharField(max_length=40)),
                ("lane", models.CharField(max_length=100)),
                ("excerpt", models.TextField(default="")),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "message",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="memory.message"
                    ),
                ),
                ("space", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="memory.space")),
            ],
        ),
        migrations.CreateModel(
            name="Relation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("label", models.CharField(max_length=60)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memory.memory"
                    ),
                ),
                (
                    "object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memory.entity"
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memory.entity"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RequestKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                ("request_digest", models.CharField(max_length=32)),
                ("result", models.JSONField()),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.space"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("generation", models.BigIntegerField()),
                ("file", models.CharField(max_length=128)),
                ("checksum", models.CharField(max_length=32)),
                ("size", models.BigIntegerField()),
                ("modified_ns", models.BigIntegerField()),
                ("layout", models.CharField(max_length=48)),
                ("model", models.CharField(blank=True, max_length=32)),
                ("rows", models.IntegerField()),
                ("built_at", models.DateTimeField()),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="memory.space",
                    ),
                ),
            ],
            options={
                "db_table": "index_snapshots",
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("writer", models.CharField(max_length=40)),
                ("lane", models.CharField(max_length=100)),
                ("wording", models.TextField(default="")),
                ("at", models.DateTimeField()),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="memory.memory",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="memory.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Stretch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("history", models.BooleanField()),
                ("wanted", models.BooleanField()),
                ("start", models.IntegerField()),
                ("end", models.IntegerField()),
                ("characters", models.BigIntegerField(default=0)),
                ("last_said_at", models.DateTimeField()),
                ("position", models.IntegerField()),
                ("offset", models.IntegerField(default=0)),
                ("owed_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("flush_to", models.IntegerField(default=0)),
                ("window", models.IntegerField(null=True)),
                ("attempts", models.IntegerField(default=0)),
                ("parked", models.BooleanField(default=False)),
                ("cause", models.CharField(default="", max_length=40)),
                ("detail", models.TextField(default="")),
                ("retry_at", models.DateTimeField(null=True)),
                ("tried_at", models.DateTimeField(null=True)),
                ("refused", models.IntegerField(default=0)),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.conversation"
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.space"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrialReceipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("space", models.TextField()),
                ("lane", models.TextField()),
                ("conversation", models.TextField(default="")),
                ("profile", models.CharField(default="", max_length=64)),
                ("outcome", models.CharField(max_length=32)),
                ("memory_chars", models.IntegerField(default=0)),
                ("memory_count", models.IntegerField(default=0)),
                ("duration_ms", models.FloatField(default=0)),
                ("semantic", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("query", models.TextField(default="")),
                ("digests", models.JSONField(null=True)),
                ("also", models.TextField(db_default="", default="")),
                ("detail", models.JSONField(null=True)),
            ],
            options={
                "db_table": "trial_receipts",
                "indexes": [models.Index(fields=["created_at"], name="trial_receipts_age")],
            },
        ),
        migrations.CreateModel(
            name="TurnReceipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("space", models.TextField()),
                ("lane", models.TextField()),
                ("conversation", models.TextField(default="")),
                ("profile", models.CharField(default="", max_length=64)),
                ("outcome", models.CharField(max_length=32)),
                ("memory_chars", models.IntegerField(default=0)),
                ("memory_count", models.IntegerField(default=0)),
                ("duration_ms", models.FloatField(default=0)),
                ("semantic", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("query", models.TextField(default="")),
                ("digests", models.JSONField(null=True)),
                ("also", models.TextField(db_default="", default="")),
                ("detail", models.JSONField(null=True)),
                ("turn_key", models.CharField(max_length=64, null=True)),
                ("counted", models.BooleanField(db_default=False, default=False)),
            ],
            options={
                "db_table": "turn_receipts",
                "indexes": [
                    models.Index(fields=["created_at"], name="turn_receipts_time"),
                    models.Index(fields=["space", "created_at"], name="turn_receipts_space"),
                    models.Index(fields=["conversation", "space"], name="turn_receipts_conversation"),
                    models.Index(
                        condition=models.Q(("counted", False)), fields=["id"], name="turn_receipts_uncounted"
                    ),
                    models.Index(fields=["lane", "created_at"], name="turn_receipts_lane"),
                    models.Index(
                        condition=models.Q(("detail__isnull", False)),
                        fields=["created_at"],
                        name="turn_receipts_detailed",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("turn_key__isnull", False)),
                        fields=("turn_key",),
                        name="one_receipt_per_turn",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("enabled", models.BooleanField(default=True)),
                ("profile", models.CharField(default="live", max_length=64)),
                ("budget", models.IntegerField(null=True)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "space",
                    models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to="memory.space"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ask", models.TextField()),
                ("phrase", models.TextField(default="")),
                ("origin", models.CharField(max_length=20)),
                ("filter", models.JSONField(default=dict)),
                ("conversation", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memory.memory"
                    ),
                ),
                (
                    "watch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="memory.watch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WatchRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("by", models.CharField(max_length=40)),
                ("profile", models.CharField(max_length=64)),
                ("trial", models.BooleanField(default=False)),
                ("numbers", models.JSONField()),
                ("embedder", models.TextField(default="")),
                ("reranker", models.TextField(default="")),
                ("model_fault", models.TextField(default="")),
                ("version", models.CharField(max_length=40)),
                ("results", models.JSONField()),
                ("asked", models.IntegerField()),
                ("retrieved", models.IntegerField()),
                ("packed", models.IntegerField()),
                ("state", models.CharField(max_length=20)),
                (
                    "watch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="memory.watch"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Baseline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("accepted_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("by", models.CharField(max_length=40)),
                ("reason", models.TextField(default="")),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="acceptances",
                        to="memory.watchrun",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sheet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("points", models.BinaryField()),
                (
                    "atlas",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sheets", to="memory.atlas"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(fields=("space", "name"), name="one_conversation_per_name"),
        ),
        migrations.AddConstraint(
            model_name="dailylog",
            constraint=models.UniqueConstraint(fields=("space", "day", "writer"), name="one_log_per_writer"),
        ),
        migrations.AddIndex(
            model_name="entity",
            index=models.Index(
                condition=models.Q(("digest_owed_since__isnull", False)),
                fields=["digest_owed_since"],
                name="digests_owed",
            ),
        ),
        migrations.AddConstraint(
            model_name="entity",
            constraint=models.UniqueConstraint(fields=("space", "key"), name="one_entity_per_key"),
        ),
        migrations.AddConstraint(
            model_name="followedline",
            constraint=models.UniqueConstraint(fields=("space", "origin"), name="one_line_per_origin"),
        ),
        migrations.AddConstraint(
            model_name="mention",
            constraint=models.UniqueConstraint(fields=("entity", "memory"), name="one_mention_per_memory"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("bulk", False)), fields=["recorded_at", "lane"], name="message_live"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                fields=("conversation", "position"), name="one_message_per_position"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                fields=("conversation", "external_id"), name="one_message_per_id"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["space", "changed"], name="memory_changes"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["space", "digest"], name="memory_digests"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["space", "state", "kind", "at"], name="memory_by_time"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("kind", "quote"), _negated=True),
                fields=["space", "category", "at"],
                name="memory_window",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "current"), models.Q(("slot", ""), _negated=True)),
                fields=("space", "slot"),
                name="one_value_per_slot",
            ),
        ),
        migrations.AddIndex(
            model_name="inboxentry",
            index=models.Index(fields=["space", "done_at"], name="inbox_by_space"),
        ),
        migrations.AddIndex(
            model_name="inboxentry",
            index=models.Index(
                condition=models.Q(("done_at", None)), fields=["space", "bulk", "id"], name="inbox_owed"
            ),
        ),
        migrations.AddIndex(
            model_name="inboxentry",
            index=models.Index(
                condition=models.Q(("done_at", None)),
                fields=["deferred_until", "space", "bulk"],
                name="inbox_ready",
            ),
        ),
        migrations.AddConstraint(
            model_name="inboxentry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("origin__isnull", False)),
                fields=("space", "origin"),
                name="one_entry_per_origin",
            ),
        ),
        migrations.AddConstraint(
            model_name="requestkey",
            constraint=models.UniqueConstraint(fields=("space", "key"), name="one_request_per_key"),
        ),
        migrations.AddIndex(
            model_name="stretch",
            index=models.Index(
                condition=models.Q(("position__lt", models.F("end")), ("wanted", True)),
                fields=["history"],
                name="ledger_owed",
            ),
        ),
        migrations.AddIndex(
            model_name="stretch",
            index=models.Index(fields=["space", "tried_at"], name="ledger_turns"),
        ),
        migrations.AddConstraint(
            model_name="stretch",
            constraint=models.UniqueConstraint(
                fields=("conversation", "start"), name="one_stretch_per_start"
            ),
        ),
    ]
