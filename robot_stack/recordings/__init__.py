"""Frames from what a robot recorded: videos, folders of pictures and ROS bags."""
