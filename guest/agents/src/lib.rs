//! Translates each agent's events and logs to and from the terms of `session`.
