"""How far a result may be from the exact value."""
