"""What a method is, the methods that are ernbench's own, and how they are found by name."""
