# From the repository's root:  docker build -f deploy/Dockerfile -t milligan .

FROM python:3.13-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY protocol protocol
COPY server server
COPY client client
COPY seeds seeds
RUN python -m venv --without-pip /opt/milligan \
 && python -m pip --python /opt/milligan/bin/python install --no-cache-dir -c constraints.txt .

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
