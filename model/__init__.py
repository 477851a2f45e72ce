"""CodeMark: from Java to sites and symbols, and back. It knows no database and no repository.

`java/` parses, `features/` holds what delivered marks depend on, `reading/` serves scans, `marking/` writes copies,
`patching/` carries a change from one copy to another, `network/` has the networks and their training, `shipped/` their
weights, and `evaluation/` measures and attacks a mark. `tasks` describes work that `jobs` may give to other processes.
"""
