"""The work: scanning, embedding and corpus building."""
