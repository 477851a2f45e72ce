"""All that delivered marks depend on. What these modules compute for a released format must never change.

A marked copy lives for years, and is found only if a later scan derives the very same values from its code:

- `walk/` turns each function into `tokens`, and each variable into `facts`.
- `anchors` hashes those facts, and `choice` lets a key pick a symbol for each anchor.
- `graphs` and `words` lay the facts out for the extractor, whose weights the registry keeps.
- `fingerprints`, `folding`, `boilerplate` and `terms` describe a function, and `release` stores the descriptions.
- `spellings` numbers the other sites, `traits` describes compiled code, and `screen` hashes text with no parser.

Code here may be tidied or made faster, and golden tests and `tests/format1` say whether it still gives the same.
A new spelling changes none of it. To store or compute anything else, add a format in `formats`, and keep the
older ones readable.
"""
