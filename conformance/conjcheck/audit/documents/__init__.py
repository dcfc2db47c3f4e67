"""Auditing a document itself: a second front end to the claim language and its checker."""
