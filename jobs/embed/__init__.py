"""The embed job: a source tree in, marked copies out."""
