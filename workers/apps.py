from django.apps import AppConfig
from django.conf import settings


class WorkersConfig(AppConfig):
    name = "workers"

    def ready(self) -> None:
        if settings.HOLDFAST.redis_url:
            from memory.jobs import work_owed
            from workers.waking import on_work_owed

            work_owed.connect(on_work_owed)
