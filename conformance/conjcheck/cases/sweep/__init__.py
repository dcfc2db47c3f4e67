"""The sweep: many everyday cases for each operation, drawn so that every region is met."""
