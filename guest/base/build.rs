//! Turns `wit/limits.json`, which the DSH plugin reads too, into constants.

use std::path::Path;
use std::{env, fs, io};

const LIMITS: &str = "../../wit/limits.json";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={LIMITS}");
    let mut constants = String::new();
    for line in fs::read_to_string(LIMITS)?.lines() {
        if let Some((name, value)) = line.trim_matches([' ', '"', ',']).split_once("\": ") {
            let kind = match name.rsplit('_').next() {
                Some("MS") => "u64",
                Some("ROWS") => "u32",
                _ => "usize",
            };
            constants += &format!("pub const {name}: {kind} = {value};\n");
        }
    }
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("limits.rs"), constants)
}
