//! One action on its way through the rules.

use proctor_base::settings::Triage;
use serde_json::Value;

use crate::findings::Findings;
use crate::line::LineEffects;
use crate::paths::{Disk, Place, Search, Use};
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
    pub(crate) memory: LineEffects,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(rules: Rules<'a>) -> Self {
        let disk = Disk::new(rules.context.root.as_deref(), rules.workspace);
        Self {
            rules,
            disk,
            found: Findings::new(),
            memory: LineEffects::default(),
        }
    }

    pub(crate) fn action(&mut self, action: &Action, cwd: &str) {
        match action {
            Action::Shell { line, workdir, .. } => {
                let folder = self.tool_path(cwd, workdir.as_deref().unwrap_or("."));
                self.line(line, folder);
            }
            Action::Files(files) => files.iter().for_each(|file| self.file(file, cwd)),
            Action::Code(code) | Action::Input(code) | Action::ToolScript(code) => {
                self.program_text(code, self.tool_path(cwd, "."))
            }
            Action::Fetch(url) => {
                self.protect_local_api(url);
                self.found.withhold("it uses the network");
            }
            Action::Bookkeeping => self.found.require(Triage::Reads),
            Action::SessionControl => self.found.withhold("it steers the session"),
            Action::Delegation => self.found.withhold("it starts another agent"),
            Action::Unknown(arguments) => {
                self.found
                    .unknown("no rule knows this tool, or these arguments of it");
                self.unknown_arguments(arguments, cwd);
            }
        }
    }

    pub(crate) fn file(&mut self, file: &FileUse, cwd: &str) {
        let how = match &file.access {
            Access::List => Use::List,
            Access::Read => Use::Read,
            Access::Search(glob) => Use::Search(Search {
                filters: glob.iter().cloned().collect(),
                ignores: true,
            }),
            Access::Write | Access::Replace => Use::Write,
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
            Some(rest) => Place {
                inside: false,
                ..self
                    .disk
                    .place(&self.rules.context.home, &format!("./{rest}"))
            },
            None if path != path.trim() || path.contains('\0') => Place {
                inside: false,
                ..self.disk.place(cwd, path.trim())
            },
            None => self.disk.place(cwd, path),
        }
    }

    /// Looks for paths, addresses and commands among the arguments of a tool that is not known.
    fn unknown_arguments(&mut self, arguments: &Value, cwd: &str) {
        for (key, value) in arguments.as_object().into_iter().flatten() {
            let Some(text) = value.as_str() else { continue };
            let key = key.to_lowercase();
            if List("*path file* source destination").has(&key) {
                self.touch(&self.tool_path(cwd, text), &Use::Unknown);
            } else if List("url uri").has(&key) {
                self.protect_local_api(text);
            } else if List("command cmd script code").has(&key) {
                self.program_text(text, self.tool_path(cwd, "."));
            }
        }
    }

    /// Through DSH's local API an agent could answer its own prompts.
    pub(crate) fn protect_local_api(&mut self, text: &str) {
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
