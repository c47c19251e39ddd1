// From the tables of format 1 to those of format 2. Each statement runs alone.
ALTER TABLE User ADD featured BOOLEAN;
ALTER TABLE User ADD indexable BOOLEAN;
ALTER TABLE User ADD departed BOOLEAN;
ALTER TABLE List ADD departed BOOLEAN;
ALTER TABLE Graphrec ADD lineage STRING;
ALTER TABLE Graphrec ADD demo BOOLEAN;
ALTER TABLE Graphrec ADD changes INT64;
ALTER TABLE Graphrec ADD recorded INT64;
CREATE NODE TABLE GraphrecHandle(name STRING PRIMARY KEY);
CREATE NODE TABLE GraphrecEvent(id STRING PRIMARY KEY, at TIMESTAMP);
CREATE REL TABLE KNOWN_AS(FROM User TO GraphrecHandle);
CREATE REL TABLE INTERACTED(FROM User TO User, kind STRING, at TIMESTAMP, count INT64, key STRING);
CREATE REL TABLE SHOWN(FROM User TO User, at TIMESTAMP, position INT64, label STRING, clicked BOOLEAN);
CREATE REL TABLE RECORDED(FROM User TO User, key STRING, kind STRING, subject STRING, at TIMESTAMP);
