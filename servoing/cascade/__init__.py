"""The default law: position-based visual servoing on a pose that cascaded kernel regressors estimate."""
