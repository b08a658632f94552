"""The subcommands of `counterpunch`, one per module. The docstring of a command's function is its `--help` text."""
