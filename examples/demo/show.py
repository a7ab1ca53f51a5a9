"""Run mypy on the two LeNets, show what it says, and fail unless that is what it should say."""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
EXPECTED = {
    "lenet.py": [],
    "broken_lenet.py": [(25, "shape-fit"), (28, "shape")],
}
ERROR = re.compile(r"^.+?:(\d+): error: .*\[([\w-]+)\]$", re.MULTILINE)


def says_what_it_should(file: str, options: list[str]) -> bool:
    print(f"\n$ mypy {file}", flush=True)
    command = [sys.executable, "-m", "mypy", *options, file]
    done = subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    print(done.stdout, end="")
    found = [(int(line), code) for line, code in ERROR.findall(done.stdout)]
    return found == EXPECTED[file] and done.returncode == (1 if found else 0)


def main(options: list[str]) -> int:
    print("The first run takes half a minute, while mypy reads torch.")
    surprises = [file for file in EXPECTED if not says_what_it_should(file, options)]
    for file in surprises:
        print(f"\nExpected these lines and codes in {file}: {EXPECTED[file]}")
    if not surprises:
        print("\nThese are the expected findings.")
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
