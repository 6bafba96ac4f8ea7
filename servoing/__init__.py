"""Visual servoing across the instances of a category, after Pandya et al."""
