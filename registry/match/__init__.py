"""The match test, which `docs/match-test.md` explains. `matcher.Matcher` is the way in, and `types` its vocabulary.

1. `layout`, `units` and `duplicates` order the scanned files into units.
2. `alignment`, with `index`, `similarity`, `classes`, `fragments` and `by_traits`, pairs their functions and
   variables with registered ones.
3. `trials` fixes what each unit is tested on. No key has been used so far.
4. `mark_test` counts each key's hits through `comparison`, and `tails` says how likely they are by chance.
5. `verdicts`, with `claims` and `fit`, turns what is proven into matches.

`recount` repeats one test for a bundle. `capacity`, `exclusion`, `merge_backs` and `first_names` serve `embed`.
"""
