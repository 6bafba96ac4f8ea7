"""The linear, kernel and exemplar laws of Pandya et al.: image-based servoing down an SVM's score."""
