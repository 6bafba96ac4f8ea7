"""ROS 1 and ROS 2 bags, those of the RealSense SDK among them, read without ROS."""
