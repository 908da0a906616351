//! Where each agent keeps its settings and logs, and how its hooks are set up. The data is `wit/agents.json`.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::paths::AbsPath;

static PROFILES: LazyLock<Vec<Profile>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../wit/agents.json")).expect("a test reads this file")
});

pub fn all() -> &'static [Profile] {
    &PROFILES
}

pub fn named(name: &str) -> Option<&'static Profile> {
    all().iter().find(|profile| profile.name == name)
}

/// All that is known of an agent's files.
///
/// For example, a profile whose `home` is `.acme` and whose `hooks.file` is `hooks.json` makes `proctor install` edit
/// `~/.acme/hooks.json`, and makes the sandbox hide `~/.acme`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Profile {
    /// As on the command line.
    pub name: String,
    /// As its makers write it.
    pub title: String,
    /// The command that starts it.
    pub program: String,
    /// Its settings folder.
    pub home: Folder,
    /// The folder of its logs and credentials, if that is another.
    pub data: Option<Folder>,
    /// The files in a workspace's root that it takes as the project's instructions.
    pub instruction_files: Vec<String>,
    protected: Protected,
    /// Files outside its folders that a check may not read, from the user's home folder.
    #[serde(default)]
    pub private: Vec<String>,
    /// The files with its tokens, from the user's home folder and in lower case. Rules treat them as secrets.
    #[serde(default)]
    pub credentials: Vec<String>,
    pub logs: Logs,
    pub hooks: Option<Hooks>,
    pub plugin: Option<Plugin>,
}

/// Where an agent that runs Proctor as an npm package keeps it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Plugin {
    pub package: String,
    /// In the agent's settings folder. Each folder in it is a profile, with a `package.json` of its own.
    pub profiles: String,
    /// The user's settings file in a profile.
    pub settings: String,
    /// A line in that file with which the plugin cannot start.
    pub breaking_setting: String,
    /// The command that installs it.
    pub install: String,
}

/// A folder that an environment variable can move: to `$variable/below`, from `~/default`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Folder {
    pub variable: String,
    #[serde(default)]
    pub below: String,
    pub default: String,
}

/// The files and folders through which the hooks can be changed or switched off.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Protected {
    /// In the agent's settings folder.
    home: Vec<String>,
    project: Vec<String>,
    /// An organisation's, on Linux and on macOS.
    system: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Logs {
    Files(LogFiles),
    Database(LogDatabase),
}

/// One file of JSON lines for each session.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogFiles {
    pub folder: String,
    /// How many folders lie between that one and a log.
    pub depth: usize,
    pub cwd: SessionFolder,
    /// What shows, in the record that names the folder, that the log is a sub-agent's.
    pub subagent: Option<Mark>,
}

/// Where to learn the folder in which a session started.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SessionFolder {
    /// At this JSON pointer, in one of the log's first records.
    At(String),
    /// In this file, named from the log's folder.
    InFile(String),
}

/// All sessions in one SQLite file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogDatabase {
    pub file: String,
    /// Selects the id, folder and last change (in epoch milliseconds) of each main session, newest first.
    pub sessions: String,
    /// The lines of a query that selects the JSON records of session `?1`, in order.
    pub records: Vec<String>,
}

/// A test of a JSON value: the pointer `at` leads to `is` or, without that, to anything but null.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    pub at: String,
    pub is: Option<Value>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Hooks {
    /// In the agent's settings folder.
    pub file: String,
    pub layout: Layout,
    /// Names the folder in which the user started the client. Without one, the client runs its hooks there.
    pub project_variable: Option<String>,
    /// Timeouts are otherwise in seconds.
    #[serde(default)]
    pub timeout_in_ms: bool,
    pub events: Vec<HookEntry>,
    /// Where the client keeps long outputs: in the folder that has the transcript's name.
    pub long_outputs: Option<String>,
    #[serde(default)]
    pub other_senders: Vec<OtherSender>,
    pub overruled_flags: Option<OverruledFlags>,
    pub switched_off: Option<Switch>,
    /// Where the client records the handlers that the user trusts, if it runs no others.
    pub trust: Option<Trust>,
    pub sample: Sample,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// In the user's own settings: `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`.
    Groups,
    /// A file of Proctor's own: `{"version": 1, "hooks": {EVENT: [HANDLER]}}`.
    List,
    /// A file of Proctor's own: the `plugin.js` in the agent's source folder, which starts `proctor hook`.
    Script,
}

/// Other clients that also run this agent's hooks, known by the fields of their events.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OtherSender {
    pub has: String,
    #[serde(default)]
    pub lacks: Vec<String>,
    /// The agents that it may be, if Proctor knows any.
    #[serde(default)]
    pub agents: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HookEntry {
    pub name: String,
    #[serde(default)]
    pub role: Role,
    /// Shell text after the command.
    #[serde(default)]
    pub command_suffix: String,
    /// More fields of the handler.
    #[serde(default)]
    pub options: Map<String, Value>,
}

/// What Proctor does with an event.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Reviews a call, and records its start.
    BeforeCall,
    /// Reviews a call.
    Decides,
    #[default]
    Informs,
    /// As `Informs`, while the client shuts a turn or a session down and grants little time.
    Teardown,
}

/// The client's flags with which a user forbids a tool, if it lets a hook's approval overrule them.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OverruledFlags {
    pub prefix: String,
    /// What shows that a reply is an approval.
    pub by: Mark,
}

/// A setting that turns all hooks off.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    pub file: String,
    pub when: Mark,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trust {
    pub file: String,
    pub at: String,
}

/// What `proctor doctor` needs to try the installed hook.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    /// The name of the shell tool.
    pub tool: String,
    pub denied: Mark,
}

impl Mark {
    pub fn is_in(&self, value: &Value) -> bool {
        let found = value.pointer(&self.at).unwrap_or(&Value::Null);
        self.is.as_ref().map_or(!found.is_null(), |is| is == found)
    }
}

impl Hooks {
    pub fn role(&self, event: &str) -> Role {
        let entry = self.events.iter().find(|entry| entry.name == event);
        entry.map_or(Role::Informs, |entry| entry.role)
    }
}

/// An agent's settings folder on this machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AgentFolder {
    pub agent: String,
    pub path: AbsPath,
}

/// A file or folder through which an agent's hooks can be changed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HookSetting {
    pub path: AbsPath,
    /// The agent's own folder around it, such as `~/.acme`. To remove that is to change the hooks too.
    pub folder: AbsPath,
}

impl Profile {
    /// Its hook settings, given the places of its own folder and of the project.
    pub(crate) fn hook_settings(
        &self,
        folders: &[&AbsPath],
        projects: &[&AbsPath],
    ) -> Vec<HookSetting> {
        let Protected {
            home,
            project,
            system,
        } = &self.protected;
        let setting = |folder: AbsPath, name: &str| HookSetting {
            path: folder.join(name),
            folder,
        };
        let mut settings =
            Vec::from_iter(system.iter().map(|path| setting(AbsPath::new(path), "")));
        for &folder in folders {
            settings.extend(home.iter().map(|name| setting(folder.clone(), name)));
        }
        for path in project {
            let (folder, name) = path.rsplit_once('/').unwrap_or((path, ""));
            settings.extend(projects.iter().map(|root| setting(root.join(folder), name)));
        }
        settings
    }
}
