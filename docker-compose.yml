services:
  steepest:
    build: .
    # STEEPEST_PUBLISH=0.0.0.0 docker compose up opens it to the class.
    ports:
      - "${STEEPEST_PUBLISH:-127.0.0.1}:8000:8000"
    environment:
      - STEEPEST_WORKERS
      - STEEPEST_CORS_ORIGINS
    volumes:
      - data:/data
      - cache:/cache
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  data:
  cache:
