"""`graphrec serve` over HTTP: its first answer, and its answers a second under load.

    python benchmarks/serving.py DB [SECONDS]

It records impressions with the label `benchmark` in that store, so give it a copy.
"""

import http.client
import itertools
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import graphrec

CLIENTS, EVENTS_A_SECOND, ROUNDS = 8, 20, 3


class Client:
    """A light client, since it shares the machine with the server."""

    def __init__(self, link):
        port, token = re.search(r":(\d+)/#token=(\w+)", link).groups()
        self.connection = http.client.HTTPConnection("127.0.0.1", int(port))
        self.headers = {"Authorization": f"Bearer {token}"}

    def call(self, method, path, body=None):
        """Returns the latency in seconds."""
        started = time.perf_counter()
        self.connection.request(method, path, body, self.headers)
        response = self.connection.getresponse()
        self.text = response.read().decode()
        assert response.status == 200, self.text
        return time.perf_counter() - started

    def processor_seconds(self):
        """The server's processor time, without Neo4j's. Linux only."""
        self.connection.close()  # it may have stood idle for too long
        self.call("GET", "/metrics")
        found = re.search(r"^process_cpu_seconds_total (.*)", self.text, re.MULTILINE)
        return float(found[1] if found else "nan")

    def suggest(self, user):
        return self.call("GET", f"/api/suggestions?{urlencode({'user': user})}")


def run_load(link, users, seconds, clients, events):
    """Returns the latencies of all suggestion requests, and those of all events."""
    started, queue = time.monotonic(), itertools.cycle(users)

    def client():
        api, latencies = Client(link), []
        while time.monotonic() < started + seconds:
            latencies.append(api.suggest(next(queue)))
        return latencies

    def event():
        user, other = random.sample(users, 2)
        shown = {"type": "shown", "user": user, "other": other, "position": 1, "label": "benchmark"}
        return Client(link).call("POST", "/api/events", json.dumps([shown]))

    with ThreadPoolExecutor(clients + 200) as pool:
        asking, sending = [pool.submit(client) for _ in range(clients)], []
        for number in range(int(events * seconds)):
            time.sleep(max(0, started + number / events - time.monotonic()))
            sending.append(pool.submit(event))
        return [wait for each in asking for wait in each.result()], [each.result() for each in sending]


def main(db, seconds="10"):
    with graphrec.connect(db) as graph:
        users = sorted(graph.store.ids("users").to_pylist())
    users, seconds = random.Random(0).sample(users, min(200, len(users))), float(seconds)
    command = [sys.executable, "-m", "graphrec", "serve", "--port", "0", "--db", db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline()
            api = Client(link)
            first = api.suggest(users[0])
            for user in users:
                api.suggest(user)
            later = statistics.median(api.suggest(users[0]) for _ in range(9))
            print(f"First answer {first * 1e3:.0f} ms, later {later * 1e3:.0f} ms: {first / later:.1f} times")
            latencies, spent, lengths = defaultdict(list), Counter(), Counter()
            for _ in range(ROUNDS):  # alternating, so that a change in the machine's load touches both
                for clients, events in ((1, 0), (CLIENTS, EVENTS_A_SECOND)):
                    before, started = api.processor_seconds(), time.monotonic()
                    answers, sent = run_load(link, users, seconds, clients, events)
                    lengths[clients] += time.monotonic() - started
                    spent[clients] += api.processor_seconds() - before
                    latencies[clients] += answers
                    latencies["events"] += sent
        finally:
            server.terminate()
    rates = {clients: len(latencies[clients]) / lengths[clients] for clients in lengths}
    for clients, rate in rates.items():
        cost, latency = spent[clients] / len(latencies[clients]) * 1e3, percentiles(latencies[clients])
        print(f"{clients} asking: {rate:.1f} a second, {latency}, {cost:.0f} ms of CPU each")
    print(f"Events: {percentiles(latencies['events'])}")
    print(f"Answers a second under load, against one client: {rates[CLIENTS] / rates[1]:.2f} times")


def percentiles(latencies):
    cuts = statistics.quantiles(latencies, n=20)
    return f"median {cuts[9] * 1e3:.0f} ms, 95% within {cuts[18] * 1e3:.0f} ms"


if __name__ == "__main__":
    main(*sys.argv[1:])
