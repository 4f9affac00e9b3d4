# One image serves the web replicas and the Jobs that they start. Its digest names a session's engine.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
RUN python -m venv /opt/dragoman
WORKDIR /build
COPY requirements/server.txt ./
RUN /opt/dragoman/bin/pip install --no-cache-dir --no-deps --requirement server.txt
COPY pyproject.toml README.md LICENSE ./
COPY src ./src
RUN /opt/dragoman/bin/pip install --no-cache-dir --no-deps . && /opt/dragoman/bin/pip check

FROM ${BASE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/dragoman dragoman
COPY --from=build /opt/dragoman /opt/dragoman
ENV PATH=/opt/dragoman/bin:$PATH DRAGOMAN_HOME=/var/lib/dragoman PYTHONUNBUFFERED=1
USER 10001:10001
EXPOSE 8000
# tini passes signals on, and reaps what git and validation commands leave behind.
ENTRYPOINT ["tini", "--", "dragoman"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
