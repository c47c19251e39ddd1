-- viewer follows friend, who follows nearly everyone. Each account is named after what sets it apart.

INSERT INTO accounts (id, username, domain) VALUES
    (-99, 'instance_actor', NULL), (1, 'viewer', NULL), (2, 'friend', NULL), (3, 'hiding_friend', NULL),
    -- May be suggested to viewer.
    (10, 'plain', NULL), (11, 'locked', NULL), (12, 'remote', 'far.example'), (13, 'mute_expired', NULL),
    (14, 'domain_no_action', 'noted.example'), (15, 'similar_domain', 'notbanned.example'),
    (16, 'below_viewers_block', 'sub.disliked.example'), (17, 'bot', NULL), (18, 'not_indexable', NULL),
    (19, 'known_to_hiding_friend', NULL),
    -- May be suggested to nobody.
    (20, 'never_asked', NULL), (21, 'opted_out', NULL), (22, 'silenced', NULL), (23, 'suspended', NULL),
    (24, 'moved', NULL), (25, 'memorial', NULL), (26, 'unapproved', NULL), (27, 'unconfirmed', NULL),
    (28, 'without_user', NULL), (29, 'suppressed', NULL), (30, 'domain_limited', 'limited.example'),
    (31, 'domain_suspended', 'banned.example'), (32, 'subdomain_suspended', 'a.b.Banned.example'),
    (33, 'domain_without_severity', 'old.example'), (34, '! 34', 'far.example'),
    (35, 'nobot_in_bio', 'far.example'), (36, 'nobot_in_field', NULL),
    -- May be suggested to others.
    (40, 'requested', NULL), (41, 'blocked', NULL), (42, 'blocker', NULL), (43, 'muted', NULL),
    (44, 'muted_for_an_hour', NULL), (45, 'dismissed', NULL), (46, 'domain_blocked', 'disliked.example');

UPDATE accounts SET discoverable = CASE id WHEN 20 THEN NULL ELSE id <> 21 END, indexable = id <> 18;
UPDATE accounts SET hide_collections = true WHERE id = 3;
UPDATE accounts SET note = 'I <3 jazz &c.' WHERE id = 10;
UPDATE accounts SET locked = true WHERE id = 11;
UPDATE accounts SET display_name = 'Remy', url = 'https://far.example/@remote', actor_type = 'Person',
    note = '<p>Sax &amp; <a href="https://x.example">drums</a></p><p>I&#39;m &lt;b&gt;</p>' WHERE id = 12;
UPDATE accounts SET actor_type = 'Service' WHERE id = 17;
UPDATE accounts SET silenced_at = '2024-01-01' WHERE id = 22;
UPDATE accounts SET suspended_at = '2024-01-01', display_name = 'secret', note = 'secret' WHERE id = 23;
UPDATE accounts SET moved_to_account_id = 10 WHERE id = 24;
UPDATE accounts SET memorial = true WHERE id = 25;
UPDATE accounts SET note = '<p><a class="hashtag">#<span>NoBot</span></a></p>' WHERE id = 35;
UPDATE accounts SET fields = '[{"name": "Bots", "value": "#nobot"}]' WHERE id = 36;

INSERT INTO users (account_id, approved, confirmed_at)
SELECT id, id <> 26, CASE WHEN id <> 27 THEN timestamp '2024-01-01' END
FROM accounts WHERE domain IS NULL AND id NOT IN (-99, 28);
INSERT INTO account_stats VALUES (12, 500, 40, 7, '2024-03-01 23:59');
INSERT INTO follow_recommendation_suppressions VALUES (29);
INSERT INTO domain_blocks VALUES ('limited.example', 0, 'secret'), ('banned.example', 1, 'secret'),
    ('noted.example', 2, 'secret'), ('old.example', NULL, 'secret');

INSERT INTO follows VALUES (1, 2), (1, 3), (3, 19), (10, 19), (3, 1), (-99, 10);
INSERT INTO follows SELECT 2, id FROM accounts WHERE id NOT IN (1, 2, 3, 19);
INSERT INTO follow_requests VALUES (1, 40), (1, -99);
INSERT INTO blocks VALUES (1, 41), (42, 1), (1, -99);
INSERT INTO mutes (account_id, target_account_id, expires_at) VALUES (1, 43, NULL), (1, -99, NULL),
    (1, 44, now() AT TIME ZONE 'UTC' + interval '1 hour'), (1, 13, now() AT TIME ZONE 'UTC' - interval '1 hour');
INSERT INTO follow_recommendation_mutes VALUES (1, 45), (1, -99);
INSERT INTO account_domain_blocks VALUES (1, 'disliked.example');

INSERT INTO statuses (id, account_id, text, visibility, reblog_of_id, deleted_at) VALUES
    (100, 10, 'saxophone', 0, NULL, NULL), (101, 12, 'trombone', 0, NULL, NULL), (102, 11, 'tuba', 0, NULL, NULL),
    (110, 10, 'secret', 1, NULL, NULL), (111, 10, 'secret', 2, NULL, NULL), (112, 10, 'secret', 3, NULL, NULL),
    (113, 10, 'secret', 4, NULL, NULL), (114, 10, 'secret', 0, 101, NULL), (115, 10, 'secret', 0, NULL, '2024-03-02'),
    (116, 18, 'secret', 0, NULL, NULL), (117, 23, 'secret', 0, NULL, NULL), (118, 31, 'secret', 0, NULL, NULL),
    (119, 35, 'secret', 0, NULL, NULL), (120, -99, 'secret', 0, NULL, NULL);
INSERT INTO tags VALUES (1, 'jazz', NULL), (2, 'secret', NULL), (3, 'secret_by_the_admin', false);
INSERT INTO statuses_tags VALUES (100, 1), (100, 3), (111, 2);
INSERT INTO featured_tags VALUES (11, 1), (11, 3);
INSERT INTO tag_follows VALUES (1, 2), (10, 2);
INSERT INTO lists VALUES (1, 2, 'secret');
INSERT INTO list_accounts VALUES (1, 1), (1, 10);
