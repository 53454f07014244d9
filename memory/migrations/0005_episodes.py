from typing import Any

from django.db import migrations, models


def owe_episodes(apps: Any, schema_editor: Any) -> None:
    conversations = apps.get_model("memory", "Conversation").objects.using(schema_editor.connection.alias)
    conversations.filter(erased=False).update(episode_due=models.F("captured_at"))


class Migration(migrations.Migration):
    dependencies = [("memory", "0004_imports")]

    operations = [
        migrations.AddField(
            "conversation", "keeps_episode", models.BooleanField(db_default=True, default=True)
        ),
        migrations.AddField("conversation", "episode_due", models.DateTimeField(db_index=True, null=True)),
        migrations.AddField(
            "conversation", "episode_sources", models.BigIntegerField(db_default=0, default=0)
        ),
        migrations.AddField(
            "conversation", "episode_edition", models.BigIntegerField(db_default=0, default=0)
        ),
        migrations.AlterField(
            "memory",
            "kind",
            models.CharField(
                choices=[("note", "Note"), ("fact", "Fact"), ("quote", "Quote"), ("episode", "Episode")],
                max_length=10,
            ),
        ),
        migrations.RunPython(owe_episodes, migrations.RunPython.noop, hints={"model_name": "conversation"}),
    ]
