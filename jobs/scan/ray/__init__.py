"""All use of Ray. A `session` starts or joins it, and `cluster` sends `tasks` to its nodes."""
