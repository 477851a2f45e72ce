"""Owners, marks, deliveries, scans and findings; keys; the match test."""
