"""Boxing: its simulation, puppets and definition. `game.ui.sports.boxing` presents it."""
