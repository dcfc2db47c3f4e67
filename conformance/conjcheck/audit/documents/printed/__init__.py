"""The grammar of printed mathematics. It records what stands on the page, and gives it no meaning."""
