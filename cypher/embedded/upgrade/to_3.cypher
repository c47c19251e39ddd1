// From the tables of format 2 to those of schema.cypher. Each statement runs alone.
ALTER TABLE Graphrec ADD synced STRING;
CREATE REL TABLE REQUESTED(FROM User TO User, at TIMESTAMP);
CREATE REL TABLE HISTORY(FROM User TO User, kind STRING, at TIMESTAMP, holds BOOLEAN, loaded BOOLEAN, key STRING,
    since TIMESTAMP, number INT64);
