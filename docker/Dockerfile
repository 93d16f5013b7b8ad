# One image for Spark's master and workers, the jobs and Airflow. Build it from the project's root:
#   docker build --file docker/Dockerfile --tag isogloss [--build-arg TORCH=cuda] .
FROM python:3.11-slim-bookworm AS base

# Spark's scripts need ps, and tini reaps the processes that a killed executor leaves.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless procps tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 isogloss \
    && install --directory --owner isogloss /data /opt/isogloss
ENV ISOGLOSS_JARS=/opt/isogloss/jars

FROM base AS build

# pycld2 has no wheel for Arm, and is compiled there.
RUN apt-get update && apt-get install --yes --no-install-recommends g++ make wordnet-base
# Where NLTK would have downloaded it to.
RUN mkdir -p /usr/share/nltk_data/corpora \
    && python -m zipfile --create /usr/share/nltk_data/corpora/wordnet.zip /usr/share/wordnet
USER 1000
WORKDIR /opt/isogloss
COPY --chown=1000 . .
ARG TORCH=cpu
ARG JARS=delta
RUN PIP_NO_CACHE_DIR=1 make install jars airflow EXTRAS=s3 TORCH="$TORCH" JARS="$JARS"

FROM base

COPY --from=build /usr/share/nltk_data /usr/share/nltk_data
COPY --from=build --chown=1000 /opt/isogloss /opt/isogloss
USER 1000
# Airflow's environment comes last, since its Spark client must not hide pyspark.
ENV PATH=/opt/isogloss/.venv/bin:$PATH:/opt/isogloss/.venv-airflow/bin \
    PYSPARK_PYTHON=/opt/isogloss/.venv/bin/python \
    SPARK_HOME=/opt/isogloss/.venv/lib/python3.11/site-packages/pyspark \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/isogloss/jobs/dags \
    AIRFLOW__CORE__LOAD_EXAMPLES=false
WORKDIR /data
ENTRYPOINT ["tini", "--", "/opt/isogloss/docker/entrypoint.sh"]
CMD ["isogloss", "--help"]
