# Two replicas behind nginx. From this folder:  LATTICE_TUTOR_HOST=tutor.example.edu docker compose up --build
x-replica: &replica
  build: ../..
  environment:
    LATTICE_TUTOR_HOST: ${LATTICE_TUTOR_HOST:-}
  restart: unless-stopped

services:
  tutor-1: *replica
  tutor-2: *replica
  proxy:
    image: nginx:1.28-alpine
    ports:
      - "8080:8080"
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      tutor-1:
        condition: service_healthy
      tutor-2:
        condition: service_healthy
    restart: unless-stopped
