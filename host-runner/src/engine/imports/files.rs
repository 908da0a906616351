use proctor_base::ports::{self, Workspace as _};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::Host;
use super::wit::files::{self, Entry, FileError, FileKind, Listing, Metadata, Resolved, Workspace};

type Answer<T> = Result<Result<T, FileError>>;

impl files::Host for Host {}

impl files::HostWorkspace for Host {
    fn read(
        &mut self,
        workspace: Resource<Workspace>,
        path: String,
        offset: u64,
        length: u32,
    ) -> Answer<Vec<u8>> {
        Ok(self
            .table
            .get(&workspace)?
            .read(&path, offset, length)
            .map_err(Into::into))
    }

    fn list(
        &mut self,
        workspace: Resource<Workspace>,
        path: String,
        limit: u32,
    ) -> Answer<Listing> {
        Ok(self
            .table
            .get(&workspace)?
            .list(&path, limit)
            .map(Into::into)
            .map_err(Into::into))
    }

    fn list_ahead(&mut self, workspace: Resource<Workspace>, paths: Vec<String>) -> Result<()> {
        self.table.get(&workspace)?.list_ahead(&paths);
        Ok(())
    }

    fn stat(&mut self, workspace: Resource<Workspace>, path: String) -> Answer<Metadata> {
        Ok(self
            .table
            .get(&workspace)?
            .stat(&path)
            .map(Into::into)
            .map_err(Into::into))
    }

    fn read_link(&mut self, workspace: Resource<Workspace>, path: String) -> Answer<String> {
        Ok(self
            .table
            .get(&workspace)?
            .read_link(&path)
            .map_err(Into::into))
    }

    fn digest(&mut self, workspace: Resource<Workspace>, path: String) -> Answer<String> {
        let deadline = std::time::Instant::now() + self.time_left()?;
        Ok(self
            .table
            .get(&workspace)?
            .digest_before(&path, Some(deadline))
            .map_err(Into::into))
    }

    fn resolve(&mut self, workspace: Resource<Workspace>, path: String) -> Answer<Resolved> {
        let resolved = self.table.get(&workspace)?.resolve(&path);
        let convert = |ports::Resolved { path, metadata }| Resolved {
            path,
            metadata: metadata.map(Into::into),
        };
        Ok(resolved.map(convert).map_err(Into::into))
    }

    fn drop(&mut self, _: Resource<Workspace>) -> Result<()> {
        Ok(())
    }
}

impl From<ports::Listing> for Listing {
    fn from(ports::Listing { entries, truncated }: ports::Listing) -> Self {
        let entries = entries.into_iter().map(|entry| Entry {
            name: entry.name,
            metadata: entry.metadata.into(),
        });
        Self {
            entries: entries.collect(),
            truncated,
        }
    }
}

impl From<ports::Metadata> for Metadata {
    fn from(
        ports::Metadata {
            kind,
            size,
            modified,
            changed,
            inode,
            executable,
        }: ports::Metadata,
    ) -> Self {
        Self {
            kind: kind.into(),
            size,
            modified,
            changed,
            inode,
            executable,
        }
    }
}

impl From<ports::FileError> for FileError {
    fn from(error: ports::FileError) -> Self {
        match error {
            ports::FileError::NotFound => Self::NotFound,
            ports::FileError::Outside => Self::Outside,
            ports::FileError::Other(message) => Self::Other(message),
        }
    }
}

impl From<ports::FileKind> for FileKind {
    fn from(kind: ports::FileKind) -> Self {
        match kind {
            ports::FileKind::File => Self::File,
            ports::FileKind::Directory => Self::Directory,
            ports::FileKind::Link => Self::Link,
            ports::FileKind::Other => Self::Other,
        }
    }
}
