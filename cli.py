"""Run the commands from a checkout: `python cli.py fetch "find a cup"`."""

from robot_stack.commands.app import main

if __name__ == "__main__":
    main()
