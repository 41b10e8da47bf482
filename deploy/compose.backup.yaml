# Adds an admin key to the server, and a service that takes one backup each time it is run.
# docs/backup.md has the crontab line that runs it every night.
services:
  boonbane:
    environment:
      BOONBANE_ADMIN_KEY: ${BOONBANE_ADMIN_KEY:?make one with openssl rand -hex 24}

  backup:
    profiles: [backup] # so that `docker compose up` does not start it
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [backup, /data/latest.backup]
    environment:
      BOONBANE_SERVER: http://boonbane:8080
      BOONBANE_TOKEN: ${BOONBANE_ADMIN_KEY:?make one with openssl rand -hex 24}
    volumes:
      - backups:/data
    healthcheck:
      disable: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  backups:
