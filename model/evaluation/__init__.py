"""Measures a model on any Java code, as the paper measures CodeMark."""
