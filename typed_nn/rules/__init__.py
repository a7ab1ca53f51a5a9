"""What each operator needs and gives: the common ground here, and a folder for each library."""
