"""The rules that integrate a variable out, or change the variables, where the tree has the form for it."""
