"""Object recognition after Mansur and Kuno: categorise, describe, classify, segment and track."""
