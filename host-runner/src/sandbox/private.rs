//! What a check may not read: Proctor's state, and the places where programs keep credentials.

use std::path::{Path, PathBuf};

use proctor_base::profiles;

use crate::Machine;

/// Folders that a variable can move, where they are otherwise (below the home folder), and what is private in each.
/// An empty name is the whole folder.
const MOVABLE: &[(&str, &str, &[&str])] = &[
    ("CARGO_HOME", ".cargo", &["credentials", "credentials.toml"]),
    ("DOCKER_CONFIG", ".docker", &[""]),
    ("GNUPGHOME", ".gnupg", &[""]),
    ("HF_HOME", ".cache/huggingface", &["stored_tokens", "token"]),
    (
        "XDG_DATA_HOME",
        ".local/share",
        &["fish/fish_history", "keyrings", "kwalletd"],
    ),
    (
        "XDG_CONFIG_HOME",
        ".config",
        &[
            "BraveSoftware",
            "chromium",
            "containers/auth.json",
            "doctl",
            "gcloud",
            "gh",
            "git/credentials",
            "github-copilot",
            "glab-cli",
            "google-chrome",
            "hub",
            "op",
            "pypoetry/auth.toml",
            "rclone",
            "sops",
        ],
    ),
];

/// Below the home folder, unless absolute.
const FIXED: &[&str] = &[
    ".aws",
    ".azure",
    ".bash_history",
    ".env",
    ".gem/credentials",
    ".git-credentials",
    ".kube",
    ".m2/settings-security.xml",
    ".mozilla",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".oci",
    ".password-store",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".ssh",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    ".zsh_history",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/ssh",
    "/etc/ssl/private",
    "/run/secrets",
];

/// The private paths that exist, with links resolved, outermost first.
pub(super) fn paths(machine: &Machine, root: &Path) -> Vec<PathBuf> {
    let Machine { home, state, .. } = machine;
    let movable = MOVABLE.iter().flat_map(|(variable, usual, names)| {
        let moved = machine
            .variable(variable)
            .map(PathBuf::from)
            .filter(|folder| folder.is_absolute());
        moved
            .into_iter()
            .chain([home.join(usual)])
            .flat_map(|folder| names.iter().map(move |name| folder.join(name)))
    });
    let agents = profiles::all().iter().flat_map(|profile| {
        let folders = [&profile.home].into_iter().chain(&profile.data);
        let files = profile.private.iter().map(|name| home.join(name));
        files.chain(folders.flat_map(|it| [machine.folder(it), home.join(&it.default)]))
    });
    let credentials = movable
        .chain(agents)
        .chain(FIXED.iter().map(|name| home.join(name)));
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
