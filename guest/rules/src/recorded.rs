//! Judges the calls of a log, whose files are gone.

use proctor_base::Context;
use proctor_base::paths::{AbsPath, is_within};
use proctor_base::settings::Triage;
use proctor_session::{ActionMemo, ToolCall};

use crate::judge::Judge;
use crate::paths::{Disk, Zone};
use crate::{Judgement, Rules};

/// Paths that are remembered of one log.
const MAX_REMEMBERED: usize = 256;

/// What a log has shown so far of its repository's worktrees and of the agent's own files.
///
/// Paths are judged by their text alone. Links, secrets in files and uncommitted work are not seen, so this must
/// approve nothing live.
#[derive(Default)]
pub struct RecordedSession {
    trees: Vec<AbsPath>,
    own_files: Vec<AbsPath>,
    /// Emptied whenever the session learns of another tree or file.
    judged: ActionMemo<Judgement>,
}

impl RecordedSession {
    /// Judges the log's next call, which ran in the absolute folder `cwd`.
    pub fn judge(
        &mut self,
        context: &Context,
        triage: Triage,
        call: &ToolCall,
        cwd: &str,
    ) -> Judgement {
        if !call.leaves_sandbox
            && let Some(judgement) = self.judged.get(&call.action, cwd)
        {
            return judgement;
        }
        // A live hook takes its workspace from the folder that the session has moved to.
        let moved_to = Some(cwd).filter(|cwd| {
            !context
                .root
                .as_ref()
                .is_some_and(|root| is_within(root, cwd))
        });
        let others = moved_to
            .into_iter()
            .chain(context.root.as_deref().and_then(checkout_around));
        let others = others
            .filter(|tree| !is_within(tree, &context.home) && !Zone::is_scratch(context, tree));
        let disk = Disk::recorded(
            context,
            others.map(AbsPath::new).chain(self.trees.clone()).collect(),
        );
        let rules = Rules {
            own_files: &self.own_files,
            ..Rules::new(context, disk.workspace, triage)
        };
        let mut judge = Judge::new(rules, disk);
        judge.tool_call(call, cwd);
        let mut found = judge.found;
        let new_trees = std::mem::take(&mut found.new_trees);
        let judgement = found.conclude(triage, call.leaves_sandbox);
        if !new_trees.is_empty()
            || judgement
                .own_files
                .iter()
                .any(|it| !self.own_files.contains(it))
        {
            self.judged = ActionMemo::default();
        } else if !call.leaves_sandbox {
            self.judged.insert(&call.action, cwd, &judgement);
        }
        for (known, more) in [
            (&mut self.trees, &new_trees),
            (&mut self.own_files, &judgement.own_files),
        ] {
            known.extend_from_slice(more);
            known.drain(..known.len().saturating_sub(MAX_REMEMBERED));
        }
        judgement
    }
}

/// The main checkout of a worktree in the usual layout: `/shop` for `/shop/.worktrees/a` and `/shop/.acme/worktrees/a`.
fn checkout_around(root: &str) -> Option<&str> {
    let (before, _) = root.split_once("worktrees/")?;
    Some(&before[..before.rfind("/.")?])
}
