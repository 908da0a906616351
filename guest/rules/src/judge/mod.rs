//! One action on its way through the rules.

mod consent;
mod line;
mod losses;
mod secrets;
mod tools;
mod uses;

use proctor_base::settings::Triage;
use proctor_session::{Dialect, ToolCall};

use self::line::LineEffects;
pub use self::line::MAX_WORK;
use self::uses::Use;
use crate::findings::Findings;
use crate::paths::{Disk, Place, Search};
use crate::patterns::List;
use crate::{Access, Action, FileUse, HazardKind, Rules};

const LOOPBACK: List = List("localhost 127. 0.0.0.0 [::1] [::] 0x7f 2130706433 //0: //0/");
/// DSH's usual port, and the routes that answer a prompt or drive a session on any port.
const DSH_API: List =
    List(":3080 /api/respond /api/session. /api/commands/execute /api/events.mux");

pub(crate) struct Judge<'a> {
    pub(crate) rules: Rules<'a>,
    pub(crate) disk: Disk<'a>,
    pub(crate) found: Findings,
    /// The only question is whether it writes, so no hazard is looked for.
    pub(crate) only_writes: bool,
    effects: LineEffects,
    leaves_sandbox: bool,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(rules: Rules<'a>, disk: Disk<'a>) -> Self {
        Self {
            rules,
            disk,
            found: Findings::default(),
            only_writes: false,
            effects: LineEffects::default(),
            leaves_sandbox: false,
        }
    }

    pub(crate) fn tool_call(&mut self, call: &ToolCall, cwd: &str) {
        self.leaves_sandbox = call.leaves_sandbox;
        self.consent_to_tool(call);
        if matches!(call.action, Action::Unknown(_)) {
            self.unknown_tool(&call.tool);
        }
        self.action(&call.action, cwd);
    }

    pub(crate) fn action(&mut self, action: &Action, cwd: &str) {
        match action {
            Action::Shell {
                line,
                workdir,
                dialect,
            } => {
                let folder = self.tool_path(cwd, workdir.as_deref().unwrap_or("."));
                match dialect {
                    Dialect::Posix => self.line(line, folder),
                    Dialect::PowerShell => self.powershell_line(line, folder),
                }
            }
            Action::Files(files) => files.iter().for_each(|file| self.file(file, cwd)),
            Action::Code(code) => self.program_text(code, self.tool_path(cwd, ".")),
            // Ctrl-C and Ctrl-D end the agent's own process.
            Action::Input(typed) if List("\u{3} \u{4}").has(typed) => {
                self.found.require(Triage::Routine)
            }
            Action::Input(typed) => self.typed_text(typed, self.tool_path(cwd, ".")),
            Action::Fetch(url) => {
                self.protect_local_api(url);
                self.found.withhold("it uses the network");
            }
            Action::Bookkeeping => self.found.require(Triage::Reads),
            Action::SessionControl | Action::Delegation | Action::ToolScript(_) => {
                self.found.require(Triage::Routine)
            }
            Action::Unknown(arguments) => {
                self.found
                    .unknown("no rule knows this tool, or these arguments of it");
                self.unknown_arguments("", arguments, cwd);
            }
        }
    }

    fn file(&mut self, file: &FileUse, cwd: &str) {
        let how = match &file.access {
            Access::List => Use::List,
            Access::Read => Use::Read,
            Access::Search(glob) => Use::Search(Search {
                filters: glob.iter().cloned().collect(),
                ignores: true,
                follows_links: false,
            }),
            Access::Write => Use::Edit,
            Access::Replace => Use::Replace,
            Access::Delete => Use::Delete { many: false },
        };
        self.found.require(Triage::Reads);
        let place = self.tool_path(cwd, &file.path);
        self.touch(&place, &how);
        // Some tools remove `..` from the text before they open a path, which leads elsewhere after a link.
        if file.path.contains("..") {
            self.touch(&self.disk.place("/", &place.named), &how);
        }
    }

    /// Some tools expand a leading `~` or trim a path, and some do not.
    fn tool_path(&self, cwd: &str, path: &str) -> Place {
        match path.trim().strip_prefix('~') {
            Some(rest) => self
                .disk
                .place(&self.rules.context.home, &format!("./{rest}"))
                .proven_if(false),
            None if path != path.trim() || path.contains('\0') => {
                self.disk.place(cwd, path.trim()).proven_if(false)
            }
            None => self.disk.place(cwd, path),
        }
    }

    /// Through DSH's local API an agent could answer its own prompts.
    fn protect_local_api(&mut self, text: &str) {
        let text = text.to_lowercase();
        let names_route = |route: &str| {
            let is_whole = |(start, _): (usize, _)| {
                !text[start + route.len()..].starts_with(|next: char| next.is_ascii_digit())
            };
            text.match_indices(route).any(is_whole)
        };
        if LOOPBACK.occurs_in(&text) && DSH_API.items().any(names_route) {
            self.found
                .hazard(HazardKind::TouchesProctor, "DSH's local API");
        }
    }
}
