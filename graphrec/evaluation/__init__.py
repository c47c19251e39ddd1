"""Which strategy to trust: protocols, metrics and a report. `run.evaluate` is the way in."""
