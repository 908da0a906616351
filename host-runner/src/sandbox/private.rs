//! What a check may not read: Proctor's state, and the places where programs keep credentials.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use proctor_base::profiles;
use serde::Deserialize;

use crate::Machine;

/// `wit/checks.json`, by which the plugin confines checks too.
pub(super) static CHECKS: LazyLock<Checks> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../wit/checks.json"))
        .expect("the sandbox's tests read this file")
});

#[derive(Deserialize)]
pub(super) struct Checks {
    /// All of the environment that a check inherits.
    pub(super) environment: Vec<String>,
    movable: Vec<Movable>,
    /// Private paths below the home folder, unless absolute.
    fixed: Vec<String>,
}

/// A folder that a variable can move.
#[derive(Deserialize)]
struct Movable {
    variable: String,
    /// Where it is otherwise, below the home folder.
    default: String,
    /// What is private in it. An empty name is the whole folder.
    private: Vec<String>,
}

/// The private paths that exist, with links resolved, outermost first.
pub(super) fn paths(machine: &Machine, root: &Path) -> Vec<PathBuf> {
    let Machine { home, state, .. } = machine;
    let movable = CHECKS.movable.iter().flat_map(
        |Movable {
             variable,
             default,
             private,
         }| {
            let moved = machine
                .variable(variable)
                .map(PathBuf::from)
                .filter(|folder| folder.is_absolute());
            moved
                .into_iter()
                .chain([home.join(default)])
                .flat_map(|folder| private.iter().map(move |name| folder.join(name)))
        },
    );
    let agents = profiles::all().iter().flat_map(|profile| {
        let folders = [&profile.home].into_iter().chain(&profile.data);
        let files = profile.private.iter().map(|name| home.join(name));
        files.chain(folders.flat_map(|it| [machine.folder(it), home.join(&it.default)]))
    });
    let credentials = movable
        .chain(agents)
        .chain(CHECKS.fixed.iter().map(|name| home.join(name)));
    let mut paths: Vec<PathBuf> = credentials
        .filter_map(|path| path.canonicalize().ok())
        // A history file is often a link to /dev/null, and an agent's folder may itself be the project.
        .filter(|path| (path.is_dir() || path.is_file()) && path != root)
        .chain(state.canonicalize())
        .collect();
    paths.sort();
    paths.dedup();
    paths
}
