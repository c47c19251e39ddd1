"""Users as the strategies see them: their ties, their terms, and the facets and documents of those."""
