"""Other methods, written here to be measured against."""
