# From the repository's root:
#
#     docker build -f deploy/Dockerfile -t milligan .
#     docker build -f deploy/Dockerfile -t milligan-redis --target redis .

FROM python:3.13-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY protocol protocol
COPY server server
COPY client client
COPY seeds seeds
RUN python -m venv --without-pip /opt/milligan \
 && python -m pip --python /opt/milligan/bin/python install --no-cache-dir -c constraints.txt '.[announce]'

# The official Redis, whose files are mended before every start as the private Redis's are. Alone, it
# refuses what a power cut leaves, or applies half of a move. A separate container would not do:
# neither Docker nor Kubernetes runs one again when it restarts this one.
FROM redis:8-alpine AS redis
RUN apk add --no-cache python3
COPY --chown=redis server/milligan_server/app/append_only.py /opt/append_only.py
ENTRYPOINT ["sh", "-c", "python3 /opt/append_only.py /data && exec docker-entrypoint.sh \"$@\"", "sh"]
CMD ["redis-server", "--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", "no", "--save", ""]

FROM python:3.13-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data milligan \
 && install -d -o milligan -g milligan -m 700 /data /backups
COPY --from=build /opt/milligan /opt/milligan
# Without MILLIGAN_REDIS, the private Redis and its data live under /data: mount a volume there.
ENV PATH=/opt/milligan/bin:$PATH \
    HOME=/data \
    MILLIGAN_HOST=0.0.0.0 \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
EXPOSE 8765
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.getenv('MILLIGAN_PORT', 8765))); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["milligan-server"]
