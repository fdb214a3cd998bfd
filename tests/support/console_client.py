"""An HTTP client that uses the console's API as the browser page does."""

import base64
import http.client
import json
import re
from urllib.parse import urlencode

import numpy as np

SHORT_MISSION = {
    "search_area": {"south_m": 4000, "north_m": 8000, "west_m": 4000, "east_m": 8000},
    "obstacles.random.across_route": 0,
    "noise_sources.count": 2,
}


class ConsoleClient:
    """Connects to the console URL that the running command `job` prints."""

    def __init__(self, job):
        pattern = r"console: (http://127\.0\.0\.1:(\d+)/\?token=(\w+))\n"
        match = job.wait_until(lambda: re.search(pattern, job.stdout))
        self.job = job
        self.url = match[1]
        self.port = int(match[2])
        self.token = match[3]

    def request(self, path, method="GET", headers=None, **query):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        try:
            target = f"{path}?{urlencode({'token': self.token} | query, doseq=True)}"
            connection.request(method, target, headers=headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def get_json(self, path, method="GET", **query):
        status, body = self.request(path, method, **query)
        assert status == 200, body
        return json.loads(body)

    def send_control(self, verb, *arguments):
        return self.get_json("/control", "POST", verb=verb, argument=arguments)

    def wait_for_update(self, condition):
        def poll_history():
            update = self.get_json("/history")
            return update if update["history"] and condition(update) else None

        return self.job.wait_until(poll_history)

    def wait_until_finished(self):
        return self.wait_for_update(lambda update: update["history"]["state"] == "finished")[
            "history"
        ]


def decode_floats(text):
    return np.frombuffer(base64.b64decode(text), "<f4")


def get_column(frames, name):
    """Returns the column `name` as an array indexed by frame and body."""
    shape = len(frames["times_s"]), len(frames["columns"]), -1
    return decode_floats(frames["values"]).reshape(shape)[:, frames["columns"].index(name)]
