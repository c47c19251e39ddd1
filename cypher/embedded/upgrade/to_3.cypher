// The columns that format 3 adds. Each statement runs alone.
ALTER TABLE Graphrec ADD synced STRING;
