//! What the component can reach at all.

use proctor::engine::Guest;

#[test]
fn the_component_imports_no_filesystem_and_no_sockets() {
    let imports = Guest::embedded().unwrap().imports();
    let mut names: Vec<_> = imports.iter().map(|import| import.split('@').next().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, [""]);
}
