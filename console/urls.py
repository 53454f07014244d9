"""Every page of the console. The first segment of a path is the name of its entry in the sidebar."""

from console.pages import (
    conversations,
    entities,
    lanes,
    memories,
    overview,
    pipeline,
    playground,
    receipts,
    spaces,
    tokens,
    upload,
    watch,
)
from console.pages import map as memory_map

PAGES = (
    overview,
    lanes,
    receipts,
    pipeline,
    memory_map,
    memories,
    entities,
    conversations,
    playground,
    watch,
    spaces,
    tokens,
    upload,
)

urlpatterns = [pattern for module in PAGES for pattern in module.urlpatterns]
