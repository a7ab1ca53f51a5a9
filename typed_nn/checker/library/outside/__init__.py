"""What a run takes from outside the program: its command line, its environment, its files and configs."""
