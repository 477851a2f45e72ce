"""How fast the scanner is, beside the bare parse, clone detectors and the paper's set-up."""
