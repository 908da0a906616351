//! Whether an agent that runs Proctor as a plugin has it in each of its profiles.

use std::fs;
use std::path::Path;

use proctor_base::profiles::{Plugin, Profile};
use serde_json::Value;

use super::{Finding, Status};
use crate::Machine;

pub(super) fn examine(machine: &Machine, agent: &Profile, plugin: &Plugin) -> Finding {
    let Plugin {
        package, install, ..
    } = plugin;
    let folder = machine.folder(&agent.home).join(&plugin.profiles);
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    names.retain(|name| folder.join(name).join("package.json").is_file());
    names.sort();
    let installed = |name: &str| manifest(&folder.join(name).join("node_modules").join(package));
    let (with, without): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| {
        manifest(&folder.join(name))["dependencies"][package].is_string()
            && installed(name).is_object()
    });

    if with.is_empty() {
        let detail = format!("no profile in {} has {package}", folder.display());
        return Finding::new(Status::Off, detail, format!("To use it, run `{install}`."));
    }
    for name in &with {
        let settings = folder.join(name).join(&plugin.settings);
        let text = fs::read_to_string(&settings)
            .unwrap_or_default()
            .replace(['"', '\''], "");
        if text
            .lines()
            .any(|line| line.trim() == plugin.breaking_setting)
        {
            let detail = format!(
                "`{}` in {} makes every call fail",
                plugin.breaking_setting,
                settings.display()
            );
            return Finding::new(Status::Failed, detail, "Remove that line.");
        }
        if installed(name)["version"] != env!("CARGO_PKG_VERSION") {
            let detail =
                format!("the profile {name} has another version of {package} than this program's");
            return Finding::new(Status::Warning, detail, format!("Run `{install}`."));
        }
    }
    let detail = format!("{package} is installed in: {}", with.join(", "));
    if without.is_empty() {
        return Finding::ok(detail);
    }
    let detail = format!("{detail}. Nothing is reviewed in: {}", without.join(", "));
    Finding::new(Status::Warning, detail, format!("Run `{install}`."))
}

/// `null` if the folder has none that can be read.
fn manifest(folder: &Path) -> Value {
    let text = fs::read(folder.join("package.json")).unwrap_or_default();
    serde_json::from_slice(&text).unwrap_or_default()
}
