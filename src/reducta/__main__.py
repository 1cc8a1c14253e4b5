"""`python -m reducta`, for a computer on which the command is not on the path."""

from reducta.cli import main

if __name__ == "__main__":
    main()
