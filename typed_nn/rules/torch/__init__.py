"""The rules of torch's operators, one file a family."""
