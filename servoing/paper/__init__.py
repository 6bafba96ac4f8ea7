"""The linear, kernel and exemplar laws of Pandya et al., which descend a classifier's score."""
