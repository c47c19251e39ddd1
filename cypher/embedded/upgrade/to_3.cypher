// The columns that format 3 adds. Each statement runs alone.
ALTER TABLE Graphrec ADD synced STRING;
ALTER TABLE Graphrec ADD rules STRING;
ALTER TABLE User ADD created_at TIMESTAMP;
ALTER TABLE User ADD attributes STRING;
ALTER TABLE SUGGESTED ADD evidence STRING;
