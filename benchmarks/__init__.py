"""Measurements, each taken through the product's own code."""
