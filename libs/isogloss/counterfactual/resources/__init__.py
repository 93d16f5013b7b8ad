"""The pretrained models and word lists that methods share."""
