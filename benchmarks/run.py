"""Every figure of speed, each beside its peer in the same run. Data are simulated, or bundled examples.

    python benchmarks/run.py [NAME ...] [--scale 0.1]

`learning` needs Rscript with bnlearn on the PATH, and takes minutes in R.
"""

import argparse
from importlib import import_module

NAMES = ("scoring", "predicting", "validating", "starting", "sheets", "articles", "editing", "limits", "learning")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; by default all")
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full size, for a quick look")
    options = parser.parse_args()
    for name in options.names or NAMES:
        print(f"\n# {name}", flush=True)
        import_module(name).measure(options.scale)
