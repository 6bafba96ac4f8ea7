"""Method 1 of Mansur and Kuno: a specific, textured object is found by its SIFT keypoints."""
