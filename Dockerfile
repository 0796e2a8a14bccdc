ARG BASE=python:3.11-slim-trixie

FROM ${BASE} AS build
ARG EXTRAS=encryption
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv --without-pip /opt/penny \
    && pip --python /opt/penny/bin/python install --constraint constraints.txt ".[${EXTRAS}]"

FROM ${BASE} AS team
ARG CLAUDE_CLI=2.1.358
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git libgomp1 make nodejs npm tini \
    && rm -rf /var/lib/apt/lists/* \
    && npm install --global "@anthropic-ai/claude-code@${CLAUDE_CLI}" \
    && useradd --uid 1000 --create-home penny \
    && install --directory --owner penny --group penny --mode 700 /team /data
COPY --from=build /opt/penny /opt/penny

# Penny's environment stays off PATH, where the worker's `make` would take it for the system's Python.
ENV TEAM_HOME=/team \
    PENNY_HOME=/data
USER 1000:1000
WORKDIR /home/penny
ENTRYPOINT ["tini", "--", "/opt/penny/bin/penny-team"]

# The last stage is the one that a plain build makes.
FROM ${BASE}
ARG PACKAGES=""
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 tini ${PACKAGES} \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home penny \
    && install --directory --owner penny --group penny --mode 700 /data /models
COPY --from=build /opt/penny /opt/penny
COPY --chmod=644 deploy/health.py /opt/health.py

# A published port arrives on the container's outer address. Publish it on the host's loopback only.
ENV PATH=/opt/penny/bin:$PATH \
    PENNY_HOME=/data \
    HF_HOME=/models \
    BROWSER_HOST=0.0.0.0
USER 1000:1000
WORKDIR /home/penny
VOLUME ["/data", "/models"]
EXPOSE 9090
HEALTHCHECK --interval=30s --timeout=10s --start-period=3m CMD ["python", "-I", "/opt/health.py"]

# tini passes signals on to her, and reaps what her child processes leave behind.
ENTRYPOINT ["tini", "--"]
CMD ["penny", "serve"]
