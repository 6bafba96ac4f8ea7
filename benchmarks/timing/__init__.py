"""What the timings of whole commands share."""
