"""Checks ONNX files and runs them on onnxruntime, for the tests of package export.

Each line of standard input is a request in JSON, and gets one line in reply.
Arrays travel as base64 of little-endian float64, since JSON has no NaN.
"""

import base64
import functools
import json
import sys
from typing import Any

import numpy as np
import onnx
import onnxruntime


@functools.lru_cache(maxsize=1)
def load(model: bytes) -> onnxruntime.InferenceSession:
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # the reply holds any error
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def answer(request: dict[str, Any]) -> dict[str, Any]:
    session = load(base64.b64decode(request["model"]))
    (features,) = session.get_inputs()
    x = np.frombuffer(base64.b64decode(request["input"]), "<f8").reshape(-1, features.shape[1])
    results = session.run(None, {features.name: x})
    outputs = [
        {"name": output.name, "shape": y.shape, "data": base64.b64encode(y.astype("<f8").tobytes()).decode()}
        for output, y in zip(session.get_outputs(), results, strict=True)
    ]
    return {"outputs": outputs, "metadata": session.get_modelmeta().custom_metadata_map}


def main() -> None:
    for line in sys.stdin:
        try:
            reply = answer(json.loads(line))
        except Exception as error:  # it fails one test, and the others go on
            reply = {"error": repr(error)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
