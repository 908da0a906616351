use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use proctor_base::paths::AbsPath;
use proctor_base::ports::Clock;
use proctor_base::records::Records;
use proctor_base::{Context, Job, Settings};
use tempfile::TempDir;

use crate::{DiskWorkspace, MemoryStore};

/// A scratch user account with one empty project, and the capabilities that a host would hand over.
pub struct Machine {
    /// Where jobs run: in the project's root.
    pub context: Context,
    /// The defaults, until a test changes them.
    pub settings: Settings,
    /// The time.
    pub clock: ManualClock,
    /// The project's files.
    pub workspace: DiskWorkspace,
    /// The store.
    pub store: MemoryStore,
    _folder: TempDir,
}

impl Default for Machine {
    fn default() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = AbsPath::new(folder.path().canonicalize().unwrap().to_str().unwrap());
        let root = top.join("home/project");
        let context = Context {
            cwd: root.clone(),
            root: Some(root.clone()),
            home: top.join("home"),
            state: top.join("home/.proctor"),
            program: top.join("home/.cargo/bin/proctor"),
            temp: top.join("tmp"),
            agent_folders: Vec::new(),
            command: "proctor".into(),
        };
        fs::create_dir_all(&root).unwrap();
        Self {
            context,
            settings: Settings::default(),
            clock: ManualClock::default(),
            workspace: DiskWorkspace {
                roots: vec![root.as_str().into()],
            },
            store: MemoryStore::default(),
            _folder: folder,
        }
    }
}

impl Machine {
    /// A job with the write limits of `name` in `wit/store-access.json`. They last until the next job.
    pub fn job(&self, name: &'static str) -> Job<'_> {
        self.store.job.set(Some(name));
        Job {
            context: &self.context,
            settings: &self.settings,
            clock: &self.clock,
            workspace: &self.workspace,
            records: Records::new(&self.store),
        }
    }

    /// Replaces the settings with the text of a `config.toml`.
    pub fn configure(&mut self, toml: &str) {
        self.settings = Settings::read(toml, serde_json::Value::Null)
            .unwrap()
            .for_repository(self.context.root.as_deref());
    }

    /// A path in the project.
    pub fn path(&self, name: &str) -> PathBuf {
        PathBuf::from(self.context.root.as_deref().unwrap()).join(name)
    }

    /// Writes a file in the project, with the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

/// The real time, which files' times follow too, plus what a test has skipped.
#[derive(Default)]
pub struct ManualClock {
    skipped_ms: Cell<u64>,
}

impl ManualClock {
    /// Skips ahead.
    pub fn advance(&self, milliseconds: u64) {
        self.skipped_ms.set(self.skipped_ms.get() + milliseconds);
    }
}

impl Clock for ManualClock {
    fn now_ms(&self) -> u64 {
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap()
            .as_millis() as u64
            + self.skipped_ms.get()
    }
}
