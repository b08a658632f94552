"""Table tennis: its simulation, puppets and definition. `game.ui.sports.table_tennis` presents it."""
