"""Running a user's formula so that no Python float passes for exact, and no comparison is guessed."""
