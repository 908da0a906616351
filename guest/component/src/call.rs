//! From the arguments of an export to a [`Job`], and from its result back.

use std::time::{SystemTime, UNIX_EPOCH};

use proctor_base::paths::AbsPath;
use proctor_base::ports::Clock;
use proctor_base::profiles::AgentFolder;
use proctor_base::records::Records;
use proctor_base::{Context, Error, Job, Reply, Result, Settings, repository};

use crate::wit::files::Workspace;
use crate::wit::records::Store;
use crate::wit::types::{self, Failure};

struct SystemClock;

impl Clock for SystemClock {
    fn now_ms(&self) -> u64 {
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .map_or(0, |since| since.as_millis() as u64)
    }
}

pub(crate) fn with_job<T, U: From<T>>(
    context: types::Context,
    workspace: &Workspace,
    store: &Store,
    run: impl FnOnce(Job) -> Result<T>,
) -> Result<U, Failure> {
    let (context, settings) = unpack(context)?;
    let repository = context
        .root
        .as_ref()
        .map(|root| repository::of(workspace, root));
    let settings = settings.for_repository(repository.as_deref());
    let job = Job {
        context: &context,
        settings: &settings,
        clock: &SystemClock,
        workspace,
        records: Records::new(store),
    };
    Ok(run(job)?.into())
}

pub(crate) fn unpack(context: types::Context) -> Result<(Context, Settings)> {
    let types::Context {
        cwd,
        root,
        home,
        state,
        program,
        temp,
        agent_folders,
        command,
        settings,
    } = context;
    let settings = serde_json::from_str(&settings)
        .map_err(|error| Error::invalid(format!("settings: {error}")))?;
    let context = Context {
        cwd: AbsPath::new(&cwd),
        root: root.as_deref().map(AbsPath::new),
        home: AbsPath::new(&home),
        state: AbsPath::new(&state),
        program: AbsPath::new(&program),
        temp: AbsPath::new(&temp),
        agent_folders: Vec::from_iter(agent_folders.into_iter().map(|folder| AgentFolder {
            agent: folder.agent,
            path: AbsPath::new(&folder.path),
        })),
        command,
    };
    Ok((context, settings))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            code: error.code.to_string(),
            message: error.printable(),
        }
    }
}

impl From<Reply> for types::Reply {
    fn from(
        Reply {
            exit,
            stdout,
            stderr,
        }: Reply,
    ) -> Self {
        Self {
            exit_code: exit as u8,
            stdout,
            stderr,
        }
    }
}
