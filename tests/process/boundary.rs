//! What the component can reach at all.

use proctor::engine::Guest;

/// The standard library's own needs. They are linked to an empty environment and closed streams.
const WASI: [&str; 17] = [
    "cli/environment",
    "cli/exit",
    "cli/stderr",
    "cli/stdin",
    "cli/stdout",
    "cli/terminal-input",
    "cli/terminal-output",
    "cli/terminal-stderr",
    "cli/terminal-stdin",
    "cli/terminal-stdout",
    "clocks/monotonic-clock",
    "clocks/wall-clock",
    "io/error",
    "io/poll",
    "io/streams",
    "random/insecure-seed",
    "random/random",
];

#[test]
fn the_component_imports_no_filesystem_and_no_sockets() {
    let imports = Guest::embedded().unwrap().imports();
    let mut names: Vec<_> = imports
        .iter()
        .map(|import| import.split('@').next().unwrap())
        .collect();
    names.sort_unstable();
    let own = [
        "checks", "files", "history", "human", "models", "records", "streams", "types",
    ]
    .map(|name| format!("proctor:guard/{name}"));
    assert_eq!(
        names,
        [&own[..], &WASI.map(|name| format!("wasi:{name}"))].concat()
    );
}
