"""Detection of classes in colour images: Methods 2 and 3 of Mansur and Kuno."""
