"""Testing a robot's set-up before it fetches."""
