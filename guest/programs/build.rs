//! Compiles `table/*.toml` into static Rust data, so that a hook parses nothing at start-up.
//!
//! Keys become the fields of `table::Entry`, so the compiler refuses an unknown key or value.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt::Write;
use std::{env, fs};

use serde_json::{Map, Value};

type Entry = Map<String, Value>;

/// The `check.*` keys that are also gathered from all entries, each into one list.
const GATHERED: [&str; 6] = [
    "failure_lines",
    "error_lines",
    "success_lines",
    "trailer_lines",
    "config_files",
    "leaves_behind",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=table");
    let mut files = fs::read_dir("table")?
        .map(|file| Ok(file?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "toml")
    });
    files.sort();
    let mut code = String::new();
    let mut index: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut count = 0;
    let mut gathered = GATHERED.map(|key| (key, BTreeSet::new()));
    for path in files {
        let file: BTreeMap<String, Vec<Entry>> = toml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        for entry in file.values().flatten() {
            count += 1;
            let command = entry
                .get("command")
                .and_then(Value::as_str)
                .ok_or("an entry has no command")?;
            for program in command
                .split_whitespace()
                .take(1)
                .flat_map(|programs| programs.split('|'))
            {
                let entries = index
                    .entry(program.split('.').next().unwrap_or(program).to_lowercase())
                    .or_default();
                entries.push(format!("&ENTRY_{count}"));
                entries.dedup();
            }
            for (key, all) in &mut gathered {
                all.extend(items(entry.get("check").and_then(|check| check.get(*key))));
            }
            writeln!(
                code,
                "static ENTRY_{count}: Entry = Entry {{ {} ..Entry::EMPTY }};",
                fields(entry)
            )?;
        }
    }
    let rows: String = index
        .iter()
        .map(|(stem, entries)| format!("({stem:?}, &[{}]),\n", entries.join(", ")))
        .collect();
    writeln!(code, "static INDEX: &[(&str, &[&Entry])] = &[\n{rows}];")?;
    for (key, all) in gathered {
        let (name, all) = (key.to_uppercase(), Vec::from_iter(all));
        writeln!(code, "pub(crate) static {name}: &[&str] = &{all:?};")?;
    }
    Ok(fs::write(
        format!("{}/programs.rs", env::var("OUT_DIR")?),
        code,
    )?)
}

fn fields(entry: &Entry) -> String {
    let field = |(key, value): (&String, &Value)| {
        let text = value.as_str().unwrap_or_default();
        let value = match (key.as_str(), value) {
            ("examples" | "counterexamples" | "whole" | "subset", _) => return None,
            ("check", Value::Object(keys)) => {
                let operands = keys.get("operands").and_then(Value::as_str);
                let mut keys = keys.clone();
                keys.remove("operands");
                let operands = variant(operands.unwrap_or("paths"));
                let keys = fields(&keys);
                format!("CheckKeys {{ {keys} operands: Operands::{operands}, ..CheckKeys::EMPTY }}")
            }
            ("subcommands", _) => format!("Some(List({text:?}))"),
            ("prints", _) => format!("Some(Prints::{})", variant(text)),
            (_, Value::Array(_)) => format!("&{:?}", items(Some(value))),
            ("class", _) => format!("Some(Class::{})", variant(text)),
            ("hazard", _) => format!("Some(HazardKind::{})", variant(text)),
            ("operands", _) => {
                let operand = |role: &str| {
                    format!(
                        "(Role::{}, {}),",
                        variant(role.trim_end_matches('.')),
                        role.ends_with("...")
                    )
                };
                format!(
                    "&[{}]",
                    text.split_whitespace().map(operand).collect::<String>()
                )
            }
            (_, Value::Object(options)) => {
                let option = |(role, names): (&String, &Value)| {
                    format!("(Role::{}, List({names})),", variant(role))
                };
                format!("&[{}]", options.iter().map(option).collect::<String>())
            }
            (_, Value::String(_)) => format!("List({text:?})"),
            _ => value.to_string(),
        };
        Some(format!("{key}: {value},"))
    };
    entry.iter().filter_map(field).collect()
}

/// The strings of an array, or the words of a string.
fn items(value: Option<&Value>) -> Vec<String> {
    match value {
        Some(Value::Array(items)) => items
            .iter()
            .filter_map(Value::as_str)
            .map(Into::into)
            .collect(),
        Some(Value::String(text)) => text.split_whitespace().map(Into::into).collect(),
        _ => Vec::new(),
    }
}

/// `destroys-files` as `DestroysFiles`.
fn variant(name: &str) -> String {
    name.split('-')
        .flat_map(|word| {
            word.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(word.chars().skip(1))
        })
        .collect()
}
