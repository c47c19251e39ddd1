"""The learned ranker: candidate generation, features, and an ensemble trained on a listwise loss.

Start at `scoring.ranked` for how it ranks, and at `training` for how it learns.
"""
