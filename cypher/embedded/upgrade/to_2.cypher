// The columns that format 2 adds. Each statement runs alone.
ALTER TABLE User ADD featured BOOLEAN;
ALTER TABLE User ADD indexable BOOLEAN;
ALTER TABLE User ADD departed BOOLEAN;
ALTER TABLE List ADD departed BOOLEAN;
ALTER TABLE Graphrec ADD lineage STRING;
ALTER TABLE Graphrec ADD demo BOOLEAN;
ALTER TABLE Graphrec ADD changes INT64;
ALTER TABLE Graphrec ADD recorded INT64;
