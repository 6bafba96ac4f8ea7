"""What halts the arm."""


class RobotFaultError(Exception):
    """A sensor, the arm or its set-up is at fault, or something has come into its way. The message names which."""


class StopRequestedError(Exception):
    """The person has told the robot to stop."""
