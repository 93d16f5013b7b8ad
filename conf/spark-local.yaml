# Spark properties for local mode. The `spark` setting overrides them.
spark.driver.memory: 2g
spark.driver.host: 127.0.0.1
spark.driver.bindAddress: 127.0.0.1
spark.ui.enabled: false
spark.ui.showConsoleProgress: false
# A run compiles many small queries once each, so the quick compiler alone is the faster choice.
spark.driver.extraJavaOptions: -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m
# Delta's defaults are sized for a cluster, and cost seconds on every read and write here.
spark.databricks.delta.snapshotPartitions: 1
spark.sql.sources.parallelPartitionDiscovery.parallelism: 2
