"""`python -m typed_nn` is the `typed-nn` command."""

import sys

from typed_nn.cli import main

if __name__ == "__main__":
    sys.exit(main())
