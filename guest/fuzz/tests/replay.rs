//! Runs each target on its saved inputs, with no fuzzer.

use std::path::Path;
use std::{fs, panic};

#[test]
fn every_saved_input_passes_its_target() {
    let mut failed = Vec::new();
    for (name, target) in proctor_fuzz::TARGETS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("corpus")
            .join(name);
        let inputs: Vec<_> = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
        assert!(!inputs.is_empty(), "{name} has no saved input");
        let fails = |path: &Path| panic::catch_unwind(|| target(&fs::read(path).unwrap())).is_err();
        failed.extend(inputs.into_iter().filter(|path| fails(path)));
    }
    assert!(failed.is_empty(), "{failed:#?}");
}
