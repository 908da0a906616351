//! Which crate may import which. `docs/architecture.md` says what each is for.

use std::fs;
use std::path::Path;

const MAY_IMPORT: [(&str, &str); 19] = [
    ("redact", ""),
    ("shell", ""),
    ("cli", ""),
    ("base", "redact"),
    ("session", "base"),
    ("programs", "base shell"),
    ("reports", "base programs"),
    ("shapes", "redact"),
    ("content", "base redact"),
    ("rules", "base session shell programs"),
    ("review", "base session rules redact"),
    (
        "evidence",
        "base session shell programs reports shapes rules redact",
    ),
    (
        "ledger",
        "base session evidence content reports shapes redact",
    ),
    ("agents", "base session"),
    ("share", "base ledger evidence review content redact"),
    ("app", "*"),
    ("component", "base app redact"),
    ("testkit", "base"),
    ("fuzz", "*"),
];

#[test]
fn a_crate_imports_only_what_its_row_names() {
    let mut forbidden = Vec::new();
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../guest")).unwrap() {
        let folder = folder.unwrap();
        let name = folder.file_name().into_string().unwrap();
        let row = MAY_IMPORT.iter().find(|(own, _)| *own == name);
        let (_, allowed) = row.unwrap_or_else(|| panic!("guest/{name} has no row"));
        let manifest = fs::read_to_string(folder.path().join("Cargo.toml")).unwrap();
        let manifest: toml::Table = toml::from_str(&manifest).unwrap();
        let targets = manifest.get("target").and_then(toml::Value::as_table);
        let lists = targets
            .into_iter()
            .flat_map(|targets| targets.values().filter_map(toml::Value::as_table))
            .chain([&manifest])
            .filter_map(|table| table.get("dependencies")?.as_table());
        for import in lists.flat_map(|list| list.keys()) {
            if let Some(import) = import.strip_prefix("proctor-")
                && !allowed.split(' ').any(|word| word == "*" || word == import)
            {
                forbidden.push(format!("{name} imports {import}"));
            }
        }
    }
    assert_eq!(forbidden, [""; 0]);
}
