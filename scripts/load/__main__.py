"""Puts load on `veridical serve`, with a new server for each part. Exits 1 if one fails."""

import argparse
import asyncio
import sys

from scripts.load import faults, overload
from scripts.load.proxy import serving

_PARTS = ("faults", "overload")


async def main(args: argparse.Namespace) -> int:
    passed = {}
    for part in [args.only] if args.only else _PARTS:
        print(f"== {part}", flush=True)
        async with serving(f"--timeout-s={args.timeout_s}") as proxy:
            if part == "faults":
                passed[part] = await faults.measure(proxy, args.requests, args.clients)
            else:
                passed[part] = await overload.measure(proxy, args.timeout_s)
    print(", ".join(f"{part}: {'passed' if ok else 'FAILED'}" for part, ok in passed.items()))
    return 0 if all(passed.values()) else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m scripts.load", description=__doc__)
    parser.add_argument("--only", choices=_PARTS)
    parser.add_argument("--requests", type=int, default=10_000, help="in the faults part")
    parser.add_argument("--clients", type=int, default=200, help="in the faults part")
    parser.add_argument(
        "--timeout-s", type=float, default=10, help="the proxy's, which also paces the overload"
    )
    args = parser.parse_args()
    if args.requests < 2 or args.clients < 1:
        parser.error("give 2 requests or more, and 1 client or more")
    sys.exit(asyncio.run(main(args)))
