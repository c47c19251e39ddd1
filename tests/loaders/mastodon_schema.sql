-- The parts of Mastodon's schema that bear on suggestions, with some of the secrets that lie beside them.

CREATE TABLE accounts (
    id bigint PRIMARY KEY,
    username varchar NOT NULL,
    domain varchar,
    display_name varchar NOT NULL DEFAULT '',
    note text NOT NULL DEFAULT '',
    fields jsonb,
    url varchar,
    actor_type varchar,
    discoverable boolean,
    indexable boolean NOT NULL DEFAULT false,
    hide_collections boolean,
    locked boolean NOT NULL DEFAULT false,
    memorial boolean NOT NULL DEFAULT false,
    moved_to_account_id bigint,
    suspended_at timestamp,
    silenced_at timestamp,
    created_at timestamp NOT NULL DEFAULT '2022-11-05 23:30',
    private_key text DEFAULT 'secret'
);
CREATE TABLE users (
    account_id bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    approved boolean NOT NULL DEFAULT true,
    confirmed_at timestamp,
    email varchar DEFAULT 'secret',
    encrypted_password varchar DEFAULT 'secret'
);
CREATE TABLE account_stats (
    account_id bigint UNIQUE NOT NULL REFERENCES accounts ON DELETE CASCADE,
    followers_count bigint NOT NULL,
    following_count bigint NOT NULL,
    statuses_count bigint NOT NULL,
    last_status_at timestamp
);

CREATE TABLE follows (
    account_id bigint NOT NULL,
    target_account_id bigint NOT NULL,
    created_at timestamp NOT NULL DEFAULT '2024-03-01 12:00',
    UNIQUE (account_id, target_account_id)
);
CREATE TABLE follow_requests (LIKE follows INCLUDING ALL);
CREATE TABLE blocks (LIKE follows INCLUDING ALL);
CREATE TABLE mutes (LIKE follows INCLUDING ALL, expires_at timestamp);
CREATE TABLE follow_recommendation_mutes (LIKE follows INCLUDING ALL);
CREATE TABLE account_domain_blocks (
    account_id bigint NOT NULL,
    domain varchar NOT NULL,
    created_at timestamp NOT NULL DEFAULT '2024-03-01 12:00'
);

CREATE TABLE domain_blocks (domain varchar UNIQUE NOT NULL, severity integer DEFAULT 0, private_comment text);
CREATE TABLE follow_recommendation_suppressions (account_id bigint UNIQUE NOT NULL);

CREATE TABLE statuses (
    id bigint PRIMARY KEY,
    account_id bigint NOT NULL,
    text text NOT NULL DEFAULT '',
    visibility integer NOT NULL DEFAULT 0,
    reblog_of_id bigint,
    deleted_at timestamp,
    language varchar,
    created_at timestamp NOT NULL DEFAULT '2024-03-01 12:00'
);
CREATE TABLE tags (id bigint PRIMARY KEY, name varchar NOT NULL, listable boolean);
CREATE TABLE statuses_tags (status_id bigint NOT NULL, tag_id bigint NOT NULL);
CREATE TABLE featured_tags (account_id bigint NOT NULL, tag_id bigint NOT NULL);
CREATE TABLE tag_follows (account_id bigint NOT NULL, tag_id bigint NOT NULL);
CREATE TABLE lists (id bigint PRIMARY KEY, account_id bigint NOT NULL, title varchar NOT NULL);
CREATE TABLE list_accounts (list_id bigint NOT NULL, account_id bigint NOT NULL);
