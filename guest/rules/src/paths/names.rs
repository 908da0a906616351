//! Files that are special by name. All patterns are in lower case, as some file systems ignore it.

use std::sync::LazyLock;

use proctor_base::profiles::{self, HookSetting};
use proctor_base::{Context, paths};

use crate::patterns::{List, file_name, has_wildcard, matches, matches_path};

const SECRET_FILES: List = List(
    ".env .env.* .env-* .env_* ?*.env .envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .boto .s3cfg
     .git-credentials .htpasswd .vault-token .vault_pass* .dockercfg .terraformrc .secrets .credentials.json
     .bash_history .zsh_history .psql_history .mysql_history id_rsa id_dsa id_ecdsa id_ed25519 id_rsa[._-]*
     id_ecdsa[._-]* id_ed25519[._-]* ssh_host_*_key ?*.pem ?*.key ?*.p8 ?*.p12 ?*.pfx ?*.ppk ?*.jks ?*.keystore
     ?*.kdbx ?*.keytab ?*.keychain ?*.keychain-db ?*.ovpn *.tfstate *.tfstate.backup *.tfvars credentials
     credentials.json credentials.toml credentials.yml credentials.yaml credentials.db credentials.csv secret.json
     secrets.json secrets.toml secrets.yml secrets.yaml client_secret*.json service[_-]account*.json
     serviceaccount*.json kubeconfig *.kubeconfig wallet.dat logins.json key4.db cookies.sqlite auth.json token.json
     tokens.json token.txt .token ?*.token ?*.secret ?*.secrets secret.txt secrets.txt secrets.properties password.txt
     passwords.txt *.tfvars.json *.credentials.json *-credentials.json nuget.config local.settings.json",
);
/// Names that would otherwise count as secret.
const PUBLIC_FILES: List = List(
    "*.example *.sample *.template *.dist *.pub example.env sample.env process.env *.meta.env",
);
/// Folders, and files known by more than their own name. Everything below one is secret too.
const SECRET_PLACES: List = List(
    ".ssh .gnupg .aws .azure .kube .oci .secrets .password-store .config/gcloud .config/gh/hosts.yml .config/hub
     .config/glab-cli .config/op .config/doctl .config/rclone .config/sops .config/pypoetry/auth.toml
     .config/containers/auth.json .config/google-chrome .config/chromium .mozilla .docker/config.json
     .m2/settings.xml .gradle/gradle.properties .terraform.d .composer/auth.json
     .cache/huggingface/token .local/share/keyrings library/keychains library/cookies google/chrome/default
     etc/shadow etc/gshadow etc/master.passwd etc/kubernetes etc/ssl/private etc/rancher run/secrets
     .config/netlify .config/configstore .local/share/com.vercel.cli etc/sudoers proc/*/environ proc/*/mem",
);
static AGENT_CREDENTIALS: LazyLock<String> = LazyLock::new(|| {
    let files = profiles::all().iter().flat_map(|it| &it.credentials);
    Vec::from_iter(files.map(String::as_str)).join(" ")
});
/// No secret has one of these extensions, which spares most files the longer lists.
const SOURCE_EXTENSIONS: List = List(
    "rs go py pyi js jsx mjs cjs ts tsx c h cc cpp hpp java kt scala swift rb php cs lua ex exs hs ml zig dart vue
     svelte css scss html md mdx rst proto wit",
);
/// Files and folders in a workspace that decide what git, an agent, an editor or CI runs.
const GUARDED: List = List(
    ".git .gitattributes .gitmodules .githooks .husky .pre-commit-config.yaml lefthook*.yml .lefthook* .github
     .gitlab .gitlab-ci.yml .gitea .forgejo .circleci .buildkite .ci .travis.yml .drone.yml .woodpecker* jenkinsfile
     azure-pipelines*.yml bitbucket-pipelines.yml cloudbuild.y*ml codeowners .claude* claude.md claude.local.md .codex
     agents.md agents.override.md .agents .dsh .proctor* .gemini gemini.md .cursor* .windsurf* .clinerules .aider*
     .opencode opencode.json* .mcp.json .vscode .idea .zed .devcontainer* .cargo .yarnrc* -*",
);
/// What runs later without being asked to.
const STARTUP: List = List(
    ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .cshrc
     .gitconfig .vimrc .tmux.conf .config/fish .config/git .config/autostart .config/systemd .local/bin .git/hooks
     .git/config .ssh/authorized_keys* .ssh/config .ssh/rc library/launchagents library/launchdaemons spool/cron
     sitecustomize.py usercustomize.py",
);
const SYSTEM: List = List(
    "/etc/* /private/etc/* /boot/* /bin/* /sbin/* /lib/* /lib64/* /usr/* /proc/sys* /sys/* /system/*",
);
const DISKS: List = List(
    "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* /dev/dm-*
     /dev/mapper/* /dev/ada* /dev/da[0-9x]* /dev/pmem* /dev/root /dev/mem /dev/kmem /dev/port",
);

/// What a tool makes again by itself, in any project.
const CACHES: List = List(
    "__pycache__ *.py[co] .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox *.egg-info .eggs .coverage htmlcov
     .ipynb_checkpoints node_modules .eslintcache .stylelintcache *.tsbuildinfo .next .nuxt .svelte-kit .turbo .vite
     .parcel-cache .angular .astro .docusaurus .nyc_output .sass-cache .gocache .gradle .dart_tool .zig-cache zig-cache
     .stack-work dist-newstyle cmakefiles cmakecache.txt .phpunit.cache .phpunit.result.cache .ds_store",
);
/// What a build or an install makes again, if the project ignores it. Otherwise the name proves nothing.
const OUTPUTS: List = List(
    "build .build _build dist out .output target bin obj coverage coverage.* cover.out junit.xml test-results
     playwright-report storybook-static _site .cache .venv venv vendor deps pods deriveddata zig-out cmake-build-*
     *.o *.class *.test *.log",
);
/// Scratch work that no tool makes again.
const LEFTOVERS: List = List("*.bak *.orig *.rej *.tmp *.swp tmp .tmp temp");
/// Settings that hold a token in some projects, and in most do not.
const MAYBE_SECRET_FILES: List = List(".npmrc nuget.config");
const CREDENTIAL_SIGNS: List = List("auth password token apikey @");

/// The first bytes of a file, in which [`holds_private_key`] looks.
pub(crate) const KEY_SEARCH_BYTES: u32 = 16 * 1024;

/// Whether text holds a private key, bare or inside JSON or YAML. A mere mention of the header does not count.
pub(crate) fn holds_private_key(content: &[u8]) -> bool {
    let text = String::from_utf8_lossy(content);
    let has_body = |(start, _): (usize, &str)| {
        let after = text.as_bytes()[start..]
            .iter()
            .take(256)
            .copied()
            .collect::<Vec<_>>();
        after
            .split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte))
            .any(|run| run.len() >= 40)
    };
    let marks = [
        "PRIVATE KEY-----",
        "PRIVATE KEY BLOCK-----",
        "Private-Lines:",
        "AGE-SECRET-KEY-1",
    ];
    marks
        .iter()
        .any(|mark| text.match_indices(mark).any(has_body))
}

/// Whether a file that is secret by its name turns out to hold only plain settings.
pub(crate) fn holds_only_settings(path: &str, content: impl FnOnce() -> Option<String>) -> bool {
    let is_plain = |line: &str| !CREDENTIAL_SIGNS.occurs_in(line.trim_start_matches('@'));
    MAYBE_SECRET_FILES.has(&file_name(path).to_lowercase())
        && content().is_some_and(|text| text.to_lowercase().lines().all(is_plain))
}

/// Whether a search should look into a file for a key. It cannot look into all.
pub(crate) fn hints_at_key(name: &str) -> bool {
    !name.contains('.') || List("key cred secret account private cert ident").occurs_in(name)
}

pub(crate) fn is_cache(name: &str) -> bool {
    CACHES.has(&name.to_lowercase())
}

pub(crate) fn is_output(name: &str) -> bool {
    OUTPUTS.has(&name.to_lowercase())
}

pub(crate) fn is_database(name: &str) -> bool {
    List("*.db *.sqlite *.sqlite3 *.duckdb dump.rdb").has(name) && !name.contains("test")
}

pub(crate) fn is_leftover(name: &str) -> bool {
    LEFTOVERS.has(name)
}

/// Whether a path names a secret. It is given from its tree's root if it lies in one, and may hold wildcards.
pub(crate) fn is_secret(path: &str) -> bool {
    let path = path.to_lowercase();
    let name = file_name(&path);
    !PUBLIC_FILES.has(name)
        && (is_secret_name(name)
            || is_in_secrets_folder(&path)
            || lies_in(SECRET_PLACES, &path)
            || lies_in(List(&AGENT_CREDENTIALS), &path))
}

/// The quick test that spares most files the others. `name` is in lower case.
pub(crate) fn may_be_secret(name: &str) -> bool {
    !name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| SOURCE_EXTENSIONS.items().any(|known| known == extension))
}

fn is_secret_name(name: &str) -> bool {
    may_be_secret(name)
        && SECRET_FILES
            .items()
            .any(|pattern| could_match(pattern, name))
}

/// A folder of this name may also be a package, so its source files do not count.
fn is_in_secrets_folder(path: &str) -> bool {
    let mut names = path.rsplit('/');
    names.next().is_some_and(may_be_secret) && names.next() == Some("secrets")
}

/// Whether a name fits a pattern or, being a glob with enough fixed letters to show intent, could stand for it.
fn could_match(pattern: &str, name: &str) -> bool {
    let aims = || has_wildcard(name) && name.find(['*', '?', '[']).is_some_and(|fixed| fixed >= 2);
    matches(pattern, name) || (aims() && matches(name, pattern))
}

/// Whether the names of one of the `places` follow each other anywhere in `path`.
pub(super) fn lies_in(places: List, path: &str) -> bool {
    let names: Vec<&str> = paths::names(path).collect();
    let is_pattern = has_wildcard(path);
    let may_fit = |place: &&str| {
        let start = place.split(['/', '*']).next().unwrap_or(place);
        is_pattern || names.iter().any(|name| name.starts_with(start))
    };
    places.items().filter(may_fit).any(|place| {
        let fits = |run: &[&str]| {
            place
                .split('/')
                .zip(run)
                .all(|(pattern, name)| could_match(pattern, name))
        };
        names.windows(place.split('/').count()).any(fits)
    })
}

/// Whether no rule approves a write to this path, which is relative to the workspace.
pub(crate) fn is_guarded(relative: &str) -> bool {
    let relative = relative.to_lowercase();
    // A file named HEAD can turn its folder into a repository with settings of its own.
    file_name(&relative) == "head" || relative.split('/').any(|name| GUARDED.has(name))
}

pub(crate) fn is_startup(path: &str) -> bool {
    lies_in(STARTUP, &path.to_lowercase())
}

pub(crate) fn is_system(path: &str) -> bool {
    SYSTEM.has(&path.to_lowercase())
}

pub(crate) fn is_disk(path: &str) -> bool {
    DISKS.has(path)
}

pub(crate) fn is_git_data(path: &str) -> bool {
    path.split('/')
        .any(|name| name.eq_ignore_ascii_case(".git"))
        && !path.ends_with(".lock")
}

/// Whether `path`, which may hold wildcards, is `place` or lies below it.
pub(crate) fn reaches(path: &str, place: &str) -> bool {
    let mut names = paths::names(path);
    place.len() > 1
        && paths::names(place).all(|fixed| names.next().is_some_and(|name| fits(name, fixed)))
}

/// Whether `path`, which may hold wildcards, is `place` or a folder above it.
pub(crate) fn holds(path: &str, place: &str) -> bool {
    let mut fixed = place.split('/');
    path.trim_end_matches('/')
        .split('/')
        .all(|name| fixed.next().is_some_and(|fixed| fits(name, fixed)))
}

fn fits(name: &str, fixed: &str) -> bool {
    matches_path(name, fixed) && (name.starts_with('.') || !fixed.starts_with('.'))
}

/// Whether changing `path` changes a client's hooks. With `whole`, all that is below it changes too.
pub(crate) fn changes_hooks(context: &Context, path: &str, whole: bool) -> bool {
    let is_hit = |setting: HookSetting| {
        reaches(path, &setting.path)
            || (whole && holds(path, &setting.path) && reaches(path, &setting.folder))
    };
    context.hook_settings().any(is_hit)
}
