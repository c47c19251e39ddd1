"""Runs a crawl without a store, and lays out what it yields."""

from collections import defaultdict

from graphrec.crawling import CrawlOptions, crawl
from graphrec.progress import Progress
from graphrec.tables import Removal


class Notices(Progress):
    def __init__(self):
        self.text = ""

    def notice(self, text):
        self.text += text + "\n"


class Earlier:
    def __init__(self, users=(), follows=()):
        self._users, self._follows = dict(users), dict(follows)

    def users(self, ids):
        return self._users

    def follows(self, user):
        return self._follows.get(user, [])


class Crawled:
    def __init__(self, service, *seeds, stored=None, progress=None, **options):
        progress = progress or Notices()
        found = crawl(service, CrawlOptions(seeds, **options), stored or Earlier(), progress)
        self.rows, self.replaced = defaultdict(list), defaultdict(set)
        for batch in found.batches():
            if isinstance(batch, Removal):
                self.replaced[batch.table].update(batch.data.column(0).to_pylist())
            else:
                self.rows[batch.table] += batch.data.to_pylist()
        found.discard()
        self.notices = progress.text
        self.users = {row["id"]: defaultdict(lambda: None, row) for row in self.rows["users"]}

    def follows(self, user):
        return {row["followee"] for row in self.rows["follows"] if row["follower"] == user}

    def posts(self, user):
        return [row for row in self.rows["tweets"] if row["author"] == user]
