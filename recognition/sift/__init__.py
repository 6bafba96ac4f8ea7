"""Method 1 of Mansur and Kuno: instance recognition of a textured object by SIFT matching.

`search` runs the stages: `keypoints`, `matching`, geometric verification (`homography`), photometric `verification`,
scoring (`hypothesis`), `grouping`, and `change_detection` against look-alikes.
"""
