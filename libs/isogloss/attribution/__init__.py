"""Sampling and occlusion (SOC): how much a phrase moves the classifier."""
