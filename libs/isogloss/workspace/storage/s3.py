"""One address and one set of keys for all clients of an S3 workspace: Spark, fsspec and delta-rs."""

import os
from collections.abc import Mapping

SCHEMES = ("s3://", "s3a://")
PREFIX = "spark.hadoop.fs.s3a."
FILE_SYSTEM = "org.apache.hadoop.fs.s3a.S3AFileSystem"
VARIABLES = {
    "access.key": "AWS_ACCESS_KEY_ID",
    "secret.key": "AWS_SECRET_ACCESS_KEY",
    "session.token": "AWS_SESSION_TOKEN",
    "endpoint": "AWS_ENDPOINT_URL",
    "endpoint.region": "AWS_DEFAULT_REGION",
}


def export_properties(properties: Mapping[str, str], location: str) -> None:
    """What Spark was told, for all buckets or for this one, holds for Python too."""
    bucket = location.partition("://")[2].partition("/")[0]
    given = {
        variable: properties[prefix + key]
        for prefix in (PREFIX, f"{PREFIX}bucket.{bucket}.")
        for key, variable in VARIABLES.items()
        if prefix + key in properties
    }
    for variable, rival in [("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"), ("AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN")]:
        if variable in given:
            os.environ.pop(rival, None)
    if "://" not in given.get("AWS_ENDPOINT_URL", "://"):
        secure = properties.get(f"{PREFIX}connection.ssl.enabled", "true").lower() == "true"
        given["AWS_ENDPOINT_URL"] = f"http{'s' * secure}://{given['AWS_ENDPOINT_URL']}"
    os.environ.update(given)


def endpoint() -> str | None:
    """The address of a store other than Amazon's."""
    return os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")


def delta_options() -> dict[str, str]:
    """delta-rs takes the keys from the environment by itself."""
    address = endpoint()
    return {"aws_endpoint_url": address, "allow_http": str(address.startswith("http://")).lower()} if address else {}


def default_properties() -> dict[str, str]:
    """What Python was told holds for Spark too. Spark takes the keys from the environment by itself."""
    properties: dict[str, str] = {}
    if address := endpoint():
        properties |= {"endpoint": address, "path.style.access": "true", "endpoint.region": "us-east-1"}
    if region := os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION"):
        properties["endpoint.region"] = region
    if "AWS_ACCESS_KEY_ID" not in os.environ:
        # Unlike Hadoop's own chain, this one knows profiles and web identities, as Python's does.
        properties["aws.credentials.provider"] = "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"
    return {PREFIX + key: value for key, value in properties.items()}
