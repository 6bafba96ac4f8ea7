"""Feature descriptors of image crops and of point clouds."""
