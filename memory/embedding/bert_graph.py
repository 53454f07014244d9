"""Turns BERT weights in safetensors into an ONNX graph, so that such a model runs without torch."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import SafetensorError
from safetensors.numpy import load_file

from memory.embedding.model_files import ModelError, read_json

_FUSED = "com.microsoft"
_INPUTS = ("input_ids", "token_type_ids", "attention_mask")


def to_onnx(weights: Path) -> bytes:
    config = read_json(weights.parent / "config.json")
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ModelError("unsupported", "only BERT models can be run from safetensors: export it as ONNX")
    try:
        tensors = {name.removeprefix("bert."): tensor for name, tensor in load_file(weights).items()}
        graph = _Graph(tensors, config)
        hidden, mask = graph.embeddings()
        for layer in range(config["num_hidden_layers"]):
            hidden = graph.layer(f"encoder.layer.{layer}", hidden, mask)
        return graph.serialized(graph.classifier(hidden) if "classifier.weight" in tensors else hidden)
    except (SafetensorError, KeyError) as error:
        raise ModelError("damaged", f"{weights} is not a whole BERT model ({error})") from error


class _Graph:
    def __init__(self, tensors: dict[str, NDArray[Any]], config: dict[str, Any]) -> None:
        self._tensors = tensors
        self._heads = config["num_attention_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> tuple[str, str]:
        ids, types, mask = (self._node("Cast", name, to=TensorProto.INT32) for name in _INPUTS)
        tables = [
            self._weight(f"embeddings.{table}_embeddings.weight")
            for table in ("word", "position", "token_type")
        ]
        inputs = [ids, types, *tables, *self._norm("embeddings"), mask]
        outputs = ["embedded", "lengths"]
        self._nodes.append(
            helper.make_node("EmbedLayerNormalization", inputs, outputs, domain=_FUSED, epsilon=self._epsilon)
        )
        return "embedded", "lengths"

    def layer(self, name: str, hidden: str, mask: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        weight = self._constant(np.hstack([self._tensors[f"{part}.weight"].T for part in parts]))
        bias = self._constant(np.hstack([self._tensors[f"{part}.bias"] for part in parts]))
        attended = self._node("Attention", hidden, weight, bias, mask, domain=_FUSED, num_heads=self._heads)
        hidden = self._residual(f"{name}.attention.output", attended, hidden)
        widened = self._node("Gelu", self._dense(f"{name}.intermediate.dense", hidden), domain=_FUSED)
        return self._residual(f"{name}.output", widened, hidden)

    def classifier(self, hidden: str) -> str:
        self._constants.append(numpy_helper.from_array(np.array(0, np.int64), "first"))
        first_token = self._node("Gather", hidden, "first", axis=1)
        return self._dense("classifier", self._node("Tanh", self._dense("pooler.dense", first_token)))

    def serialized(self, output: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in _INPUTS
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _residual(self, name: str, changed: str, original: str) -> str:
        inputs = (self._dense(f"{name}.dense", changed), original, *self._norm(name))
        return self._node("SkipLayerNormalization", *inputs, domain=_FUSED, epsilon=self._epsilon)

    def _dense(self, name: str, value: str) -> str:
        product = self._node("MatMul", value, self._constant(self._tensors[f"{name}.weight"].T))
        return self._node("Add", product, self._weight(f"{name}.bias"))

    def _norm(self, name: str) -> tuple[str, str]:
        return self._weight(f"{name}.LayerNorm.weight"), self._weight(f"{name}.LayerNorm.bias")

    def _weight(self, name: str) -> str:
        return self._constant(self._tensors[name])

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value, np.float32), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output
