"""Handles one of Bide's callbacks, which `bide inbox` has verified, stored and de-duplicated.

    BIDE_SIGNING_SECRET=whsec_... bide inbox serve --data inbox -- python3 remind.py

Exit status 0 is success. After any other, such as an exception's, the inbox runs it again later.
"""

import json
import os
import sys


def main() -> None:
    envelope = json.load(sys.stdin.buffer)
    order: int = envelope["data"]["order"]
    print(f"reminded order {order} in run {os.environ['BIDE_RUN_KEY']}")


if __name__ == "__main__":
    main()
