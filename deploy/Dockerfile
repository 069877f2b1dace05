# One image for every role. From the repository's root:
#   docker build -f deploy/Dockerfile -t decisionbox .
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
ARG EXTRAS=aws,azure,bigquery,cluster,databricks,demo,gcp,mssql,mysql,redshift
RUN python -m venv /opt/decisionbox/venv \
 && uv pip install --no-cache --compile-bytecode --python /opt/decisionbox/venv/bin/python \
      --constraint requirements.txt ".[$EXTRAS]"
RUN DECISIONBOX_CACHE=/opt/decisionbox/cache /opt/decisionbox/venv/bin/python deploy/fetch_model.py \
 && chmod -R a+rX /opt/decisionbox/cache

FROM python:3.11-slim-bookworm
# tini reaps the workers that end. SQL Server's driver needs the libraries.
RUN apt-get update \
 && apt-get install -y --no-install-recommends tini libltdl7 libgssapi-krb5-2 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home decisionbox \
 && install -d -o decisionbox -g decisionbox -m 700 /var/lib/decisionbox
COPY --from=build /opt/decisionbox /opt/decisionbox
ENV PATH=/opt/decisionbox/venv/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    DECISIONBOX_HOME=/var/lib/decisionbox \
    DECISIONBOX_CACHE=/opt/decisionbox/cache \
    DAGSTER_DISABLE_TELEMETRY=1 \
    HF_HUB_DISABLE_TELEMETRY=1 \
    HF_HUB_OFFLINE=1 \
    ORT_DISABLE_TELEMETRY=1
USER 10001:10001
WORKDIR /home/decisionbox
ENTRYPOINT ["tini", "--"]
CMD ["decisionbox", "--help"]
