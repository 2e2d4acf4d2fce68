# Neo4j for arborvec. Set NEO4J_PASSWORD, run `docker compose up -d --wait`,
# then set NEO4J_URI=bolt://127.0.0.1:7687.
services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    # The image's NEO4J_AUTH refuses a password that has a slash, so neo4j-admin sets it instead.
    # As with NEO4J_AUTH, only the password of a volume's first start counts.
    command:
      - sh
      - -c
      - neo4j-admin dbms set-initial-password -- "$$INITIAL_PASSWORD" && exec neo4j console
    environment:
      INITIAL_PASSWORD: "${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters}"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - neo4j-data:/data
    healthcheck:
      test:
        - CMD-SHELL
        - NEO4J_PASSWORD="$$INITIAL_PASSWORD" cypher-shell -u neo4j 'RETURN 1'
      interval: 10s
      timeout: 15s
      retries: 12
      start_period: 30s

volumes:
  neo4j-data:
