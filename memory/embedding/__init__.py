"""The embedding and reranking models: fetching, checking, loading and running them."""

import os

# Both libraries read these as they load. Otherwise ONNX Runtime keeps a device id and reports to its maker, and the
# hub's client tells the hub which coding agent started the process.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
