"""``python -m netage``."""

from netage.cli import main

if __name__ == "__main__":
    main()
