# Spark properties for local mode. The `spark` setting overrides them.
spark.driver.memory: 2g
spark.driver.host: 127.0.0.1
spark.driver.bindAddress: 127.0.0.1
spark.ui.enabled: false
spark.ui.showConsoleProgress: false
# A run compiles many small queries once each, so the quick compiler alone is the faster choice.
# From 50 MB of input, other options take the place of these.
spark.driver.extraJavaOptions: -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m
# Delta's defaults are sized for a cluster, and cost seconds on every read and write here.
spark.databricks.delta.snapshotPartitions: 1
spark.sql.sources.parallelPartitionDiscovery.parallelism: 2
# With no UI, nobody reads each plan's long description. Stages repeat their small queries, so compiled code is kept.
spark.sql.ui.explainMode: simple
spark.sql.codegen.cache.maxEntries: 2000
