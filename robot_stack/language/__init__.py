"""Semantic parsing of typed or transcribed English. Quick to import."""
