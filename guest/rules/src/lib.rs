//! Judges a tool call by rule, with no model.
