use proctor_base::ports::{self, BaseCommit as _};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::Host;
use super::wit::history::{self, BaseCommit, TrackedFile};

impl history::Host for Host {}

impl history::HostBaseCommit for Host {
    fn id(&mut self, base: Resource<BaseCommit>) -> Result<String> {
        Ok(self.table.get(&base)?.id())
    }

    fn files(&mut self, base: Resource<BaseCommit>) -> Result<Vec<TrackedFile>> {
        let convert = |file: ports::TrackedFile| TrackedFile {
            path: file.path,
            kind: file.kind.into(),
            executable: file.executable,
            digest: file.digest,
        };
        Ok(self
            .table
            .get(&base)?
            .files()
            .into_iter()
            .map(convert)
            .collect())
    }

    fn read(
        &mut self,
        base: Resource<BaseCommit>,
        path: String,
        max_bytes: u32,
    ) -> Result<Option<Vec<u8>>> {
        self.time_left()?;
        Ok(self.table.get(&base)?.read(&path, max_bytes))
    }

    fn drop(&mut self, _: Resource<BaseCommit>) -> Result<()> {
        Ok(())
    }
}
