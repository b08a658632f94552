"""The screens. The path to a match is home, sport selection, lobby, tutorial, gameplay and results."""
