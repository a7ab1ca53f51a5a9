"""What is known of torch beyond its stubs."""
