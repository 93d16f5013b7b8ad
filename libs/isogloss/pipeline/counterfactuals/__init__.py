"""The counterfactual benchmark on Spark."""
