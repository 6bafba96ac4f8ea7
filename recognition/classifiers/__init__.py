"""Binary classifiers on feature vectors."""
