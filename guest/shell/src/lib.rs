//! Reads a shell line into the commands that it would run.
