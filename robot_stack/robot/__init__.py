"""What the task knows of an arm, real or simulated: its protocol, description and frames."""
