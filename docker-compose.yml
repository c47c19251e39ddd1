# Neo4j for graphrec: export NEO4J_PASSWORD, then `docker compose up --wait`. See docs/neo4j.md.
name: graphrec

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    stop_grace_period: 2m
    ports:
      - "127.0.0.1:${NEO4J_BOLT_PORT:-7687}:7687"
      - "127.0.0.1:${NEO4J_HTTP_PORT:-7474}:7474"
    # The image takes other NEO4J_ variables for settings, so NEO4J_PASSWORD itself must stay outside.
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?export a password of 8 or more characters, without a slash}"
      NEO4J_server_bolt_advertised__address: "127.0.0.1:${NEO4J_BOLT_PORT:-7687}"
      NEO4J_server_http_advertised__address: "127.0.0.1:${NEO4J_HTTP_PORT:-7474}"
      NEO4J_server_memory_heap_max__size: "${NEO4J_HEAP:-2g}"
      NEO4J_server_memory_pagecache_size: "${NEO4J_PAGE_CACHE:-1g}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - neo4j-data:/data
    healthcheck:
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell 'RETURN 1'
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 60s

volumes:
  neo4j-data:
