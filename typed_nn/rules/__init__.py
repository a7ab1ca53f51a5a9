"""What each operator needs and gives, one file a family."""
