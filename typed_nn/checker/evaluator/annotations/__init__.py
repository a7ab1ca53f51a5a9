"""Reading annotations, checking values against them, and making values from them."""
