"""Offline evaluation of strategies: splits, metrics and a report. Start at `run.evaluate`."""
