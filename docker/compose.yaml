# docker compose -f docker/compose.yaml up
services:
  lab:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: uintlab
    init: true
    ports:
      - "127.0.0.1:${UINTLAB_PORT:-8888}:8888"
    volumes:
      - notebooks:/home/learner/notebooks

volumes:
  notebooks:
