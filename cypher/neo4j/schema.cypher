// The uniqueness constraints, which are also the lookup indexes, and the other indexes. Each runs alone.
CREATE CONSTRAINT graphrec_user IF NOT EXISTS FOR (n:User) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphrec_tweet IF NOT EXISTS FOR (n:Tweet) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphrec_list IF NOT EXISTS FOR (n:List) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphrec_tag IF NOT EXISTS FOR (n:Tag) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT graphrec_term IF NOT EXISTS FOR (n:Term) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT graphrec_forgotten IF NOT EXISTS FOR (n:Forgotten) REQUIRE n.hash IS UNIQUE;
CREATE CONSTRAINT graphrec_marker IF NOT EXISTS FOR (n:Graphrec) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphrec_lock IF NOT EXISTS FOR (n:GraphrecLock) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphrec_handle IF NOT EXISTS FOR (n:GraphrecHandle) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT graphrec_event IF NOT EXISTS FOR (n:GraphrecEvent) REQUIRE n.id IS UNIQUE;
CREATE INDEX graphrec_event_at IF NOT EXISTS FOR (n:GraphrecEvent) ON (n.at);
CREATE INDEX graphrec_change IF NOT EXISTS FOR (n:GraphrecChange) ON (n.number);
CREATE INDEX graphrec_featured IF NOT EXISTS FOR (n:User) ON (n.featured);
CREATE INDEX graphrec_departed IF NOT EXISTS FOR (n:User) ON (n.departed);
CREATE INDEX graphrec_shown_at IF NOT EXISTS FOR ()-[r:SHOWN]-() ON (r.at);
CREATE INDEX graphrec_history_at IF NOT EXISTS FOR ()-[r:HISTORY]-() ON (r.at);
