"""The models that Holdfast was tested with, and the numbers that belong to each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    alias: str
    name: str
    # The commit that was tested. Newer weights would need another floor, and every memory embedded again.
    revision: str
    # The score under which a query has nothing to do with a memory.
    floor: float
    multilingual: bool = False
    max_tokens: int = 256
    # Whether the hub's int8 weights were tested too, and are then fetched by default.
    int8: bool = False


ENGLISH = Preset(
    "english", "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", floor=0.35, int8=True
)
MULTILINGUAL = Preset(
    "multilingual",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    floor=0.42,
    multilingual=True,
    max_tokens=128,
)
CROSS_ENCODER = Preset(
    "english", "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", floor=0.0001
)

# By fingerprint: int8 weights, and the float32 ones that they were rounded from. Their vectors can be compared.
ROUNDED_FROM = {"5e10853d0288aeda": "a3cefb002fe61ae2"}

EMBEDDERS = (ENGLISH, MULTILINGUAL)
RERANKERS = (CROSS_ENCODER,)


def find(name: str, presets: tuple[Preset, ...]) -> Preset | None:
    """The preset that a setting names, by alias, by hub name, or by the name of its folder on disk."""
    for preset in presets:
        if name in (preset.alias, preset.name, folder_name(preset.name)):
            return preset
    return None


def repository_and_revision(hub_name: str) -> tuple[str, str | None]:
    """A revision may follow an @. Without one, a preset has its own and any other model the newest."""
    repository, _, revision = hub_name.partition("@")
    preset = find(hub_name, (*EMBEDDERS, *RERANKERS))
    return repository, preset.revision if preset else revision or None


def folder_name(hub_name: str) -> str:
    return hub_name.replace("/", "--")
