"""`python -m tests.benchmarks [NAME ...]` prints the tables of docs/benchmarks.md."""

import subprocess
import sys

NAMES = ("visibility", "estimation", "calibration", "channels", "detectors", "commands", "pages", "view", "load")

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n\n| job | measured | target | |\n| --- | --- | --- | --- |", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
