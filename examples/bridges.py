"""Finds communities with NetworkX, and suggests the people who bridge a user's own to the others.

Run it as `python examples/bridges.py`. It needs `pip install 'graphrec[networkx]'`.
The data is Zachary's karate club (1977), which comes with NetworkX.
"""

from functools import lru_cache

import networkx as nx

import graphrec


@lru_cache(maxsize=1)
def communities(network):
    """Each account's community. Made from `network`, so an evaluation's hidden follows play no part."""
    found = nx.community.greedy_modularity_communities(network.to_networkx().to_undirected())
    return {account: number for number, members in enumerate(found) for account in members}


def bridges(network, user):
    """Outsiders, by their followers in the user's community times their friends in their own."""
    community = communities(network)
    home = community.get(user.id)
    scores = {}
    for account in network:
        here = sum(community[follower] == home for follower in network.followers(account))
        there = sum(community[friend] == community[account] for friend in network.friends(account))
        if community[account] != home and here and there:
            scores[account] = here * there
    return scores


def main():
    club = nx.karate_club_graph()
    with graphrec.from_networkx(club, tags="club") as graph:
        for member in (5, 26):
            print(f"Bridges for member {member}:")
            for each in graph.recommend(member, k=3, strategy=bridges):
                print(f"  member {each.id:>2}, score {each.score:g}: {each.reason}")
        # Most follows stay inside a community, so bridges should foretell them badly.
        print("Finding hidden follows, by nDCG:")
        for row in graph.evaluate([bridges, "fof", "popular"]):
            print(f"  {row['name']:<8} {row['ndcg']:.2f}")


if __name__ == "__main__":
    main()
