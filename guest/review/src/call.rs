//! A request as the tiers see it: what it would do, what an approval binds, and how the log names it.

use proctor_base::{Job, digest, text};
use proctor_rules::Action;

use crate::Request;

const MAX_LABEL_CHARS: usize = 200;
/// A shell call's notes for the user. An agent rewords them when it tries again, and they change nothing that runs.
const COSMETIC_ARGUMENTS: [&str; 2] = ["description", "justification"];

pub(crate) struct Call<'a> {
    pub(crate) request: &'a Request,
    /// The full digest of session, tool, arguments and folder.
    pub(crate) digest: String,
    pub(crate) started_at: u64,
}

impl<'a> Call<'a> {
    pub(crate) fn new(job: Job, request: &'a Request) -> Self {
        let started_at = job.clock.now_ms();
        let mut arguments = request.arguments.clone();
        if let (Action::Shell { .. }, Some(arguments)) =
            (&request.action, arguments.as_object_mut())
        {
            arguments.retain(|name, _| !COSMETIC_ARGUMENTS.contains(&name.as_str()));
        }
        arguments.sort_all_objects();
        // The folder both as named and as resolved, so that pointing a link elsewhere voids an approval.
        let folders = [request.cwd.as_str(), &job.context.cwd];
        let digest = digest::of_parts(&[
            &request.session,
            &request.tool,
            &arguments.to_string(),
            folders[0],
            folders[1],
        ]);
        Self {
            request,
            digest,
            started_at,
        }
    }

    pub(crate) fn tool(&self) -> String {
        text::label(&self.request.tool, MAX_LABEL_CHARS)
    }
}

/// Enough to recognise the call. File contents, heredocs, programs and prompts stay out of the store.
pub(crate) fn label(action: &Action) -> String {
    let label = match action {
        Action::Shell { line, .. } => match line.trim().split_once('\n') {
            Some((first, rest)) => format!(
                "{first} … and {}",
                text::count(rest.lines().count(), "more line")
            ),
            None => line.clone(),
        },
        Action::Files(files) => files
            .iter()
            .map(|file| file.path.as_str())
            .collect::<Vec<_>>()
            .join(", "),
        Action::Fetch(url) => url.clone(),
        Action::Code(code) | Action::Input(code) | Action::ToolScript(code) => {
            format!("{} of code", text::count(code.lines().count(), "line"))
        }
        Action::Bookkeeping | Action::SessionControl | Action::Delegation | Action::Unknown(_) => {
            String::new()
        }
    };
    text::label(&label, MAX_LABEL_CHARS)
}
