"""Formulas as expressions, recorded by running them on variables, so that their structure can be read and bounded."""
