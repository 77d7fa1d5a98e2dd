"""Runs a Python handler through Lambda's Runtime API."""

import importlib
import json
import os
from urllib.request import urlopen

invocation = f"http://{os.environ['AWS_LAMBDA_RUNTIME_API']}/2018-06-01/runtime/invocation"
module, name = os.environ["_HANDLER"].rsplit(".", 1)
handler = getattr(importlib.import_module(module), name)

while True:
    with urlopen(f"{invocation}/next") as request:
        identity = request.headers["Lambda-Runtime-Aws-Request-Id"]
        result = handler(json.load(request), None)
    urlopen(f"{invocation}/{identity}/response", json.dumps(result).encode()).close()
