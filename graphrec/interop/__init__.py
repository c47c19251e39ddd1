"""graphrec among other tools: NetworkX, py2neo, DataFrames, and a caller's own scoring function."""
