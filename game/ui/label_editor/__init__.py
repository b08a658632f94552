"""The components of the review screen: its controller, timeline, mouse input and skeleton views."""
