"""Ways to score accounts for a block of users. Scoring knows no database."""
