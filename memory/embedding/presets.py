"""The models that Holdfast was tested with, and the numbers that belong to each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    alias: str
    name: str
    # The score under which a query has nothing to do with a memory.
    floor: float
    multilingual: bool = False
    max_tokens: int = 256


ENGLISH = Preset("english", "Xenova/all-MiniLM-L6-v2", floor=0.35)
MULTILINGUAL = Preset(
    "multilingual",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    floor=0.42,
    multilingual=True,
)
CROSS_ENCODER = Preset("english", "cross-encoder/ms-marco-MiniLM-L6-v2", floor=0.0001)

EMBEDDERS = (ENGLISH, MULTILINGUAL)
RERANKERS = (CROSS_ENCODER,)


def find(name: str, presets: tuple[Preset, ...]) -> Preset | None:
    """The preset that a setting names, by alias, by hub name, or by the name of its folder on disk."""
    for preset in presets:
        if name in (preset.alias, preset.name, folder_name(preset.name)):
            return preset
    return None


def folder_name(hub_name: str) -> str:
    return hub_name.replace("/", "--")
