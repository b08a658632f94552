"""One presentation package per sport."""
