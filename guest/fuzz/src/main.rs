//! Runs the target that `PROCTOR_FUZZ_TARGET` names under libFuzzer. `scripts/fuzz` builds and starts this.
#![no_main]

use std::sync::LazyLock;

use proctor_fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("PROCTOR_FUZZ_TARGET").unwrap_or_default();
    let found = TARGETS.iter().find(|(name, _)| *name == wanted);
    found.expect("PROCTOR_FUZZ_TARGET must name a target").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
