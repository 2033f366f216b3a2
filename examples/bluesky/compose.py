"""Prints a short scan as JSON Lines, composed and validated by event-model.

Usage: python compose.py > run.jsonl
"""

import json

import event_model

START = 1767225600.0
POINTS = 5


def emit(name: str, document: object) -> None:
    print(json.dumps([name, document], sort_keys=True))


run = event_model.compose_run(uid="scan", time=START)
emit("start", run.start_doc)

stream = run.compose_descriptor(
    name="primary",
    uid="scan-primary",
    time=START,
    data_keys={
        "motor": {"source": "SIM:MOTOR", "dtype": "number", "shape": [], "dtype_numpy": "<f8", "units": "mm"},
        "det-image": {"source": "SIM:DET", "dtype": "array", "shape": [2, 3], "dtype_numpy": "<u2"},
        "shutter": {"source": "SIM:SHUTTER", "dtype": "string", "shape": [], "dtype_numpy": "|S8"},
    },
)
emit("descriptor", stream.descriptor_doc)

for point in range(POINTS):
    time = START + point + 1
    peak = 1000 // (1 + (point - 2) ** 2)
    data = {
        "motor": point * 0.25,
        "det-image": [[3, peak, 4], [2, peak // 2, 5]],
        "shutter": "open" if point < POINTS - 1 else "closing",
    }
    event = stream.compose_event(uid=f"event-{point + 1}", time=time, data=data, timestamps=dict.fromkeys(data, time))
    emit("event", event)

emit("stop", run.compose_stop(uid="scan-stop", time=START + POINTS + 1))
