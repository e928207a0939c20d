"""Supervised fine-tuning: a trained layer or stack becomes a classifier, or unrolls into an autoencoder."""
