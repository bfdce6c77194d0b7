services:
  tutor:
    build: .
    # Plain HTTP, so only this computer can reach it. docs/hosting.md explains how to serve others.
    ports: ["127.0.0.1:8000:8000"]
    volumes:
      - data:/data
      # - ./my-course:/lessons:ro
    restart: unless-stopped
    stop_grace_period: 30s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: {driver: local} # rotates, so logs never fill the disk

volumes:
  data:
