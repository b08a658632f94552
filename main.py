"""Entry point for a source checkout, equivalent to the installed `counterpunch` command."""

from game.cli import main

if __name__ == "__main__":
    main()
