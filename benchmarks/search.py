"""Search: its quality beside plain BM25, and what its part of the index costs.

python benchmarks/search.py quality       needs GRAPHREC_DATA
python benchmarks/search.py cost [POSTS ...]
python benchmarks/search.py share STORE
"""

import math
import os
import re
import sys
import tempfile
import time
import tracemalloc
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import Stemmer
from pyarrow import csv

import graphrec
from graphrec.index import Index
from graphrec.index.corpus import read_corpus
from graphrec.index.snapshot import take_snapshot
from graphrec.progress import SILENT
from graphrec.search.keywords import keywords
from graphrec.tables import TEXT, Rows

K = 10
# What is typed, and what the bio of a relevant member has. Model-labelled. The search sees no bio.
TOPICS = {
    "Klima": "klima",
    "Klimaschutz Umwelt": "klima|umwelt",
    "erneuerbare Energien": "energie",
    "Energie, Kohle, Strom": "energie",
    "Gesundheit": "gesundheit",
    "Gesundheit, Pflege": "gesundheit|pflege",
    "Pflege Krankenhaus Ärzte": "gesundheit|pflege",
    "Digitalisierung": "digital|netzpolit",
    "Internet, Datenschutz": "digital|netzpolit",
    "Bildung und Forschung": r"\bbildung|forschung",
    "Schule, Hochschule": r"\bbildung|hochschul",
    "Verkehr": "verkehr|mobilität",
    "Bahn Auto Fahrrad": "verkehr|mobilität",
    "Bundeswehr": "verteidigung",
    "Verteidigung, Soldaten": "verteidigung",
    "Landwirtschaft": "landwirt|agrar",
    "Finanzen Steuern": "finanz|steuer",
    "Haushalt": "haushalt",
    "Familie, Kinder": "famili|kinder|jugend",
    "Arbeit und Soziales": "arbeit (und|&) sozial|sozialpolit|arbeitsmarkt",
    "Europäische Union": "europa",
    "Menschenrechte": "menschenrecht",
    "innere Sicherheit": "innenpolit|innenaussch",
    "Kultur": "kultur",
    "Wirtschaft Mittelstand": r"\bwirtschaft|mittelstand",
    "Außenpolitik": "außenpolit|auswärtig",
    "Wohnen, Mieten": r"wohn|\bbau",
}


def quality() -> None:
    folder = Path(os.environ["GRAPHREC_DATA"], "dated", "bundestag")
    users, tweets = (_read(folder / f"{name}.csv.gz") for name in ("users", "tweets"))
    bm25, authors = _bm25(tweets), set(tweets["author"].to_pylist())
    scores = []
    with tempfile.TemporaryDirectory() as place, graphrec.connect(f"{place}/store") as graph:
        graph.write([Rows("tweets", tweets.select(["id", "author", "text"]))])
        for typed, pattern in TOPICS.items():
            relevant = authors & {u["id"] for u in users.to_pylist() if re.search(pattern, u["bio"].lower())}
            ours = [each.id for each in graph.search(typed, K)]
            scores.append([_ndcg(found, relevant) for found in (ours, bm25(typed))])
            print(f"{typed:<28}{len(relevant):>4} relevant {scores[-1][0]:6.2f}{scores[-1][1]:6.2f}")
    print("nDCG@10: search {:.3f}, plain BM25 {:.3f}".format(*np.mean(scores, axis=0)))


def _read(path: Path) -> pa.Table:
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(("id", "author"), TEXT))
    return csv.read_csv(
        path, parse_options=csv.ParseOptions(newlines_in_values=True), convert_options=as_text
    )


def _bm25(tweets: pa.Table, k1: float = 1.2, b: float = 0.75):
    stemmer, timelines = Stemmer.Stemmer("german"), defaultdict(Counter)

    def stems(text: str) -> list[str]:
        return stemmer.stemWords(re.findall(r"\w+", text.lower()))

    for row in tweets.to_pylist():
        timelines[row["author"]].update(stems(row["text"]))
    mean = np.mean([counts.total() for counts in timelines.values()])

    def search(typed: str) -> list[str]:
        scores = Counter()
        for stem in stems(typed):
            users = {name: counts for name, counts in timelines.items() if stem in counts}
            idf = math.log(1 + (len(timelines) - len(users) + 0.5) / (len(users) + 0.5))
            for name, counts in users.items():
                scores[name] += idf * counts[stem] / (counts[stem] + k1 * (1 - b + b * counts.total() / mean))
        return [name for name, _ in scores.most_common(K)]

    return search


def _ndcg(found: list[str], relevant: set[str]) -> float:
    gains = 1 / np.log2(np.arange(K) + 2)
    return sum(gain for gain, name in zip(gains, found, strict=False) if name in relevant) / max(
        gains[: len(relevant)].sum(), 1
    )


def cost(*sizes: str) -> None:
    """On generated posts of 18 words by Zipf's law, 100 for each account, which follows 20 others."""
    print("    posts  snapshot s  text s  text MB  s/million  MB/million  search ms  recommend ms")
    for posts in map(int, sizes or (125_000, 250_000, 500_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as place, graphrec.connect(f"{place}/store") as graph:
            words = _generate(graph, posts)
            reading, snapshot = _timed(lambda: take_snapshot(graph.store, SILENT))
            seconds, megabytes = _text_cost(snapshot)
            graph.index()
            typed = [f"{words[at]}, {words[3 * at]} {words[5 * at]}" for at in range(100, 150)]
            searching = np.median([_timed(lambda text=text: graph.search(text))[0] for text in typed])
            asking = np.median([_timed(lambda at=at: graph.recommend(f"u{at}"))[0] for at in range(50)])
        scale = 1e6 / posts
        print(
            f"{posts:9,}{reading:12.1f}{seconds:8.1f}{megabytes:9.0f}{seconds * scale:11.1f}"
            f"{megabytes * scale:12.0f}{1e3 * searching:11.1f}{1e3 * asking:14.1f}"
        )


def share(store: str) -> None:
    """What the text adds to the index of a loaded store."""
    with tempfile.TemporaryDirectory() as place, graphrec.connect(store, index_dir=place) as graph:
        whole, index = _timed(graph.index)
        reading = _timed(lambda: read_corpus(graph.store, index.snapshot.accounts))[0]
        seconds, megabytes = _text_cost(index.snapshot)
    print(f"index {whole:.1f} s, of which text {reading + seconds:.1f} s and at most {megabytes:.0f} MB")


def _text_cost(snapshot) -> tuple[float, float]:
    seconds = _timed(lambda: keywords(Index(snapshot)))[0]
    tracemalloc.start()
    keywords(Index(snapshot))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def _timed(work):
    """In processor time."""
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def _generate(graph, posts: int) -> list[str]:
    rng, accounts = np.random.default_rng(0), posts // 100
    syllables = np.array([first + second for first in "bdfgklmnprstvz" for second in "aeiou"])
    words = ["".join(parts) for parts in syllables[rng.integers(len(syllables), size=(300_000, 4))].tolist()]
    words = ["#" * (at % 20 == 19) + word for at, word in enumerate(words)]
    drawn = (len(words) ** rng.random((posts, 18))).astype(int) - 1
    tweets = {
        "id": [str(at) for at in range(posts)],
        "author": [f"u{at % accounts}" for at in range(posts)],
        "text": [" ".join(words[at] for at in row) for row in drawn.tolist()],
        "created_at": np.datetime64("2024-01-01", "us") + rng.integers(100, size=posts).astype("m8[D]"),
    }
    ends = np.repeat(np.arange(accounts), 20), rng.integers(accounts, size=20 * accounts)
    follows = {
        name: [f"u{at}" for at in end] for name, end in zip(("follower", "followee"), ends, strict=True)
    }
    graph.write([Rows("tweets", pa.table(tweets)), Rows("follows", pa.table(follows))])
    return words


if __name__ == "__main__":
    {"quality": quality, "cost": cost, "share": share}[sys.argv[1]](*sys.argv[2:])
