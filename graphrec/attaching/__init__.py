"""The work of `attach`: proposing a mapping file, deciding it, and reporting on it."""
