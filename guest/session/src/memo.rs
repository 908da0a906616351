//! Remembers what was worked out about an action. Agents run the same commands and edit the same files many times.

use std::collections::HashMap;

use crate::Action;

/// With this many actions remembered, all are forgotten.
const MAX_ACTIONS: usize = 1024;
/// A longer line is seldom repeated.
const MAX_LINE_BYTES: usize = 1024;

/// A value for each shell line or use of files, and the folder that it started in.
pub struct ActionMemo<T>(HashMap<Action, (String, T)>);

impl<T> Default for ActionMemo<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Clone> ActionMemo<T> {
    pub fn get(&self, action: &Action, cwd: &str) -> Option<T> {
        let (folder, value) = is_kept(action).then(|| self.0.get(action))??;
        (folder == cwd).then(|| value.clone())
    }

    pub fn insert(&mut self, action: &Action, cwd: &str, value: &T) {
        if self.0.len() == MAX_ACTIONS {
            self.0.clear();
        }
        if is_kept(action) {
            self.0
                .insert(action.clone(), (cwd.to_owned(), value.clone()));
        }
    }
}

fn is_kept(action: &Action) -> bool {
    match action {
        Action::Shell { line, .. } => line.len() <= MAX_LINE_BYTES,
        action => matches!(action, Action::Files(_)),
    }
}
