"""The detection study: how small or disguised a leak can be, and how often innocent code raises an alarm."""
