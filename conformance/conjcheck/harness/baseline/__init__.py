"""Known failures, and what each operation does to the run in their light."""
