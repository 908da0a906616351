//! Files that appear whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Writes `path`, or replaces it and keeps its mode. A link at `path` is replaced, not followed.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = draft_beside(path, content)?;
    if let Some(old) = fs::symlink_metadata(path)
        .ok()
        .filter(fs::Metadata::is_file)
    {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(path)?;
    Ok(())
}

/// Writes `path` for its owner only, unless something is already there.
pub(crate) fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    draft_beside(path, content)?.persist_noclobber(path)?;
    Ok(())
}

fn draft_beside(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
