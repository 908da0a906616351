//! The parts of the machine that an agent has ordinary business in.

use proctor_base::paths::{below, is_within};
use proctor_base::{Context, profiles};

use super::names::{holds, lies_in};
use crate::patterns::List;

const TEMP_FOLDERS: List = List("/tmp /private/tmp /var/tmp /private/var/tmp");
/// Where macOS keeps each user's temp folder.
const USERS_TEMP_FOLDERS: List = List("/var/folders /private/var/folders");
/// What other programs keep in the temp folder while they run.
const LIVE_TEMP_FILES: List =
    List(".* ssh-* krb5* tmux-* systemd-* com.apple.* proctor* *.sock *.pid");
/// Where package managers and toolchains keep published code.
const DEPENDENCIES: List = List(
    "node_modules site-packages dist-packages pkg/mod .cargo/registry .cargo/git/checkouts .rustup/toolchains
     .m2/repository .gradle/caches .ivy2/cache .nuget/packages .pub-cache/hosted .bun/install/cache .cache/deno
     .nvm/versions .pyenv/versions .rbenv/versions .gem/ruby .hex/packages .asdf/installs mise/installs share/uv/python
     usr/include usr/local/include usr/local/go usr/lib/go* usr/lib/python3* usr/share/doc homebrew/cellar
     homebrew/include",
);
/// What an agent keeps for itself in its settings folder, and reads as it works.
const NOTES: List = List(
    "plans plans/* skills skills/* plugins/cache/* commands/* agents/* memories memories/* projects/*/memory
     projects/*/memory/* projects/*/tool-results/*",
);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Zone {
    /// The workspace, or another worktree of its repository.
    Tree,
    /// The temp folder. What lies in a home folder is never part of it.
    Temp,
    /// The source of a dependency, such as `~/.cargo/registry`.
    Dependency,
    /// An agent's own plans, skills and memories.
    Notes,
    Elsewhere,
}

impl Zone {
    /// By the text of a path that lies in no tree.
    pub(super) fn outside_trees(context: &Context, path: &str) -> Self {
        let is_temp = below_temp(context, path).is_some_and(|rest| {
            let holds_own = [&context.home, &context.state]
                .into_iter()
                .chain(&context.root)
                .any(|own| holds(path, own));
            !is_within(&context.home, path)
                && (rest.is_empty() || !holds_own)
                && !LIVE_TEMP_FILES.has(rest.split('/').next().unwrap_or(rest))
        });
        if lies_in(DEPENDENCIES, &path.to_lowercase()) && !is_temp {
            Self::Dependency
        } else if is_temp {
            Self::Temp
        } else if below_agent_folder(context, path).is_some_and(|rest| NOTES.has(rest)) {
            Self::Notes
        } else {
            Self::Elsewhere
        }
    }

    /// Whether a path is something in the temp folder, and neither that folder itself nor a pattern for all it holds.
    pub(crate) fn is_scratch(context: &Context, path: &str) -> bool {
        let names_something = |rest: &str| {
            let first = rest.split('/').next().unwrap_or(rest);
            !first.is_empty()
                && first
                    .find(['*', '?', '[', '$'])
                    .is_none_or(|fixed| fixed >= 4)
                && !rest.contains("..")
        };
        Self::outside_trees(context, path) == Self::Temp
            && below_temp(context, path).is_some_and(names_something)
    }

    /// Whether a path is one of an agent's plans, which it writes as it thinks.
    pub(crate) fn is_plan(context: &Context, path: &str) -> bool {
        below_agent_folder(context, path).is_some_and(|rest| List("plans/*.md").has(rest))
    }
}

fn below_temp<'p>(context: &Context, path: &'p str) -> Option<&'p str> {
    let of_a_user = || {
        let rest = USERS_TEMP_FOLDERS
            .items()
            .find_map(|folder| below(folder, path))?;
        below("T", rest.splitn(3, '/').nth(2)?)
    };
    let own = if context.temp == "/" {
        None
    } else {
        below(&context.temp, path)
    };
    own.or_else(|| TEMP_FOLDERS.items().find_map(|folder| below(folder, path)))
        .or_else(of_a_user)
}

fn below_agent_folder<'p>(context: &Context, path: &'p str) -> Option<&'p str> {
    let usual = profiles::all()
        .iter()
        .map(|profile| context.home.join(&profile.home.default));
    let moved = context
        .agent_folders
        .iter()
        .map(|folder| folder.path.clone());
    moved.chain(usual).find_map(|folder| below(&folder, path))
}
