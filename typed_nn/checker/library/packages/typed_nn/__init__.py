"""What is known of typed_nn's own run-time library beyond its stubs."""
