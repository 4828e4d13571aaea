FROM python:3.13.7-slim-bookworm

ENV PYTHONUNBUFFERED=1 \
    PIP_NO_CACHE_DIR=1 \
    PATH=/opt/tutor/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/tutor \
    MPLCONFIGDIR=/var/cache/tutor

WORKDIR /srv/tutor
COPY . .
RUN python -m venv /opt/tutor \
    && /opt/tutor/bin/pip install --constraint pins.txt . \
    && install -d -o 10001 -g 10001 /var/cache/tutor

USER 10001:10001
WORKDIR /var/cache/tutor
# Compiles the kernels for the builder's CPU. On another CPU they are compiled again at start.
RUN python -c "from app.server.warming import warm_up; warm_up()"

EXPOSE 5006
# The server says where it listens, so the check follows --port, --prefix and $PORT.
# /dev/shm stays writable in a read-only container.
HEALTHCHECK --interval=15s --timeout=5s --start-period=240s \
    CMD no_proxy='*' python -c "import sys, urllib.request; urllib.request.urlopen(sys.argv[1])" "$(cat /dev/shm/tutor-url)health"
ENTRYPOINT ["lattice-tutor", "serve", "--address", "0.0.0.0", "--url-file", "/dev/shm/tutor-url"]
