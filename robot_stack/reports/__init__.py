"""Pages and logs that show what a run did."""
