"""Training a sentence classifier through TorchDistributor."""
