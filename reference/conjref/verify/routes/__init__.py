"""Setting each operation's closed form against its route from the densities."""
