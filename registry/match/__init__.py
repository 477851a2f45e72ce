"""The match test: what makes recovered symbols evidence. `docs/match-test.md` explains it."""
