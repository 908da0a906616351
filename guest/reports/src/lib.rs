//! Reads test results: JUnit XML, TAP and the closing summaries of test runners.
