# A Spark master, two workers and Airflow on one machine. docs/how-to/run-on-a-cluster.md tells how to start it.
name: isogloss

x-image: &image
  image: isogloss
  pull_policy: never
  volumes: [data:/data]
  restart: unless-stopped

services:
  master:
    <<: *image
    build: {context: .., dockerfile: docker/Dockerfile}
    pull_policy: build
    command: spark-class org.apache.spark.deploy.master.Master --host master
    environment:
      # The REST port would take jobs from anyone, and the page's links would kill them.
      SPARK_DAEMON_JAVA_OPTS: -Dspark.master.rest.enabled=false -Dspark.ui.killEnabled=false
    ports: ["127.0.0.1:8081:8080"]

  worker:
    <<: *image
    command: spark-class org.apache.spark.deploy.worker.Worker spark://master:7077 --cores 2 --work-dir /tmp/work
    depends_on: [master]
    deploy: {replicas: 2}

  airflow:
    <<: *image
    # It makes up a password on its first start, and keeps it in AIRFLOW_HOME.
    command: airflow standalone
    depends_on: [master]
    environment:
      AIRFLOW_HOME: /data/airflow
      AIRFLOW_CONN_ISOGLOSS_SPARK: '{"conn_type": "spark", "host": "spark://master:7077"}'
      HF_HOME: /data/hub
      ISOGLOSS_WORKSPACE: /data/study
      ISOGLOSS_SPARK_PROPERTIES: /opt/isogloss/conf/spark-standalone.properties
      # These are passed on from the shell, if it has them.
      ISOGLOSS_CONFIG:
      ISOGLOSS_INPUT:
      praw_client_id:
      praw_client_secret:
      praw_user_agent:
    ports: ["127.0.0.1:8080:8080"]

volumes:
  data:
