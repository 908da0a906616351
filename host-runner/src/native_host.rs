//! Which job gets which capabilities, and for how long.

use std::path::{Path, PathBuf};
use std::time::Duration;

use proctor_base::{Reply, Result, Settings, limits, profiles};
use wasmtime::Store;
use wasmtime::component::Resource;

use crate::capabilities::{
    BaseCommit, ConfiguredModel, Database, JobKind, JobStore, SandboxedCommands, Sink, Source,
    TypedWords, Workspace,
};
use crate::engine::bindings::proctor::guard::types::{AgentFolder, Context};
use crate::engine::{Guest, Host};
use crate::lost_results::LostResults;
use crate::machine::resolved;
use crate::{Machine, Place};

/// How long the guest may run in each kind of call.
#[derive(Debug, Clone, Copy)]
pub struct TimeLimits {
    /// A review, on top of `review.reviewTimeoutMs` where there is a model.
    pub review: Duration,
    /// One event, or one piece of a stream.
    pub event: Duration,
    /// A subcommand, not counting the checks that it runs.
    pub verb: Duration,
}

impl Default for TimeLimits {
    fn default() -> Self {
        Self {
            review: Duration::from_millis(limits::REVIEW_TIME_LIMIT_MS),
            event: Duration::from_millis(limits::EVENT_TIME_LIMIT_MS),
            verb: Duration::from_millis(limits::SUBCOMMAND_TIME_LIMIT_MS),
        }
    }
}

/// The component on this machine, under its settings.
pub struct NativeHost {
    /// The user's account.
    pub machine: Machine,
    /// The validated settings.
    pub settings: Settings,
    /// The store.
    pub database: Database,
    /// The guest's deadlines.
    pub time_limits: TimeLimits,
    guest: Guest,
}

type Lent<T> = wasmtime::Result<T>;
type ReviewCapabilities = (
    Resource<Workspace>,
    Resource<JobStore>,
    Option<Resource<ConfiguredModel>>,
);

impl NativeHost {
    /// Proctor's own component.
    pub fn new(machine: &Machine) -> anyhow::Result<Self> {
        Self::with_guest(machine, Guest::embedded()?)
    }

    /// Any component of the same world. It gets no more than Proctor's own.
    pub fn with_guest(machine: &Machine, guest: Guest) -> anyhow::Result<Self> {
        let (settings, database) = (machine.settings()?, Database::new(machine));
        Ok(Self {
            machine: machine.clone(),
            settings,
            database,
            time_limits: TimeLimits::default(),
            guest,
        })
    }

    /// Answers one JSON request.
    pub fn review(&self, place: &Place, request: &[u8]) -> Result<String> {
        self.guest.call(self.review_time_limit(), |guest, call| {
            let (workspace, store, model) = self.lend_for_review(call, place)?;
            guest.proctor_guard_reviewer().call_review(
                call,
                &self.context(place),
                request,
                workspace,
                store,
                model,
            )
        })
    }

    /// Explains the decision on one command.
    pub fn explain(&self, place: &Place, command: &str) -> Result<Reply> {
        let reply = self.guest.call(self.review_time_limit(), |guest, call| {
            let (workspace, store, model) = self.lend_for_review(call, place)?;
            guest.proctor_guard_reviewer().call_explain(
                call,
                &self.context(place),
                command,
                workspace,
                store,
                model,
            )
        });
        reply.map(Into::into)
    }

    /// Answers a hook event that asks for a decision.
    pub fn review_hook(&self, place: &Place, agent: &str, event: &[u8]) -> Result<Reply> {
        let reply = self.guest.call(self.review_time_limit(), |guest, call| {
            let (workspace, store, model) = self.lend_for_review(call, place)?;
            guest.proctor_guard_reviewer().call_review_hook(
                call,
                &self.context(place),
                agent,
                event,
                workspace,
                store,
                model,
            )
        });
        reply.map(Into::into)
    }

    /// Records one JSON event.
    pub fn observe(&self, place: &Place, event: &str) -> Result<()> {
        let lost = self.report_lost_results(place)?;
        lost.note(self.call_observe(place, event))
    }

    /// Comes before each job of the ledger, so that none judges by a record with a hole in it.
    fn report_lost_results(&self, place: &Place) -> Result<LostResults> {
        let lost = LostResults::of(&self.machine, place);
        lost.report(|gap| self.call_observe(place, gap))?;
        Ok(lost)
    }

    fn call_observe(&self, place: &Place, event: &str) -> Result<()> {
        self.guest.call(self.time_limits.event, |guest, call| {
            let (workspace, store) = self.lend_for_ledger(call, place, JobKind::Observe)?;
            guest.proctor_guard_ledger().call_observe(
                call,
                &self.context(place),
                event,
                workspace,
                store,
            )
        })
    }

    /// Records a hook event, and may read the client's transcript for it.
    pub fn observe_hook(
        &self,
        place: &Place,
        agent: &str,
        event: &[u8],
        transcript: Option<&Path>,
    ) -> Result<Reply> {
        let lost = self.report_lost_results(place)?;
        let reply = self.guest.call(self.time_limits.event, |guest, call| {
            let workspace = Workspace::open(&self.machine, place)
                .with_file(transcript.map(Path::to_owned))
                .with_roots(long_outputs(agent, transcript));
            let workspace = call.data_mut().lend(workspace)?;
            let store = call
                .data_mut()
                .lend(JobStore::new(&self.database, JobKind::Observe))?;
            guest.proctor_guard_ledger().call_observe_hook(
                call,
                &self.context(place),
                agent,
                event,
                workspace,
                store,
            )
        });
        lost.note(reply).map(Into::into)
    }

    /// Runs `verify`.
    pub fn verify(&self, place: &Place, arguments: &[String]) -> Result<Reply> {
        self.verify_with(place, arguments, None)
    }

    /// Runs `verify --base`, for the `reference` that was typed there.
    pub fn verify_change(
        &self,
        place: &Place,
        arguments: &[String],
        reference: &str,
    ) -> Result<Reply> {
        let root = place.root.as_deref().unwrap_or(&place.cwd);
        let base = BaseCommit::merge_base(&self.machine, root, reference)?;
        self.verify_with(place, arguments, Some(base))
    }

    fn verify_with(
        &self,
        place: &Place,
        arguments: &[String],
        base: Option<BaseCommit>,
    ) -> Result<Reply> {
        self.report_lost_results(place)?;
        let commands = SandboxedCommands::if_trusted(
            &self.machine,
            place,
            &self.settings.verification,
            &self.database,
        );
        let reply = self.guest.call(self.time_limits.verb, |guest, call| {
            let (workspace, store) = self.lend_for_ledger(call, place, JobKind::Verify)?;
            let commands = commands
                .map(|commands| call.data_mut().lend(commands))
                .transpose()?;
            let (ledger, context) = (guest.proctor_guard_ledger(), self.context(place));
            match base.map(|base| call.data_mut().lend(base)).transpose()? {
                Some(base) => ledger.call_verify_change(
                    call, &context, arguments, workspace, store, commands, base,
                ),
                None => ledger.call_verify(call, &context, arguments, workspace, store, commands),
            }
        });
        reply.map(Into::into)
    }

    /// Runs one of the human's subcommands.
    pub fn verb(&self, place: &Place, arguments: &[String]) -> Result<Reply> {
        // A store that takes no event may need just this.
        if arguments != ["repair"] {
            self.report_lost_results(place)?;
        }
        let reply = self.guest.call(self.time_limits.verb, |guest, call| {
            let (workspace, store) = self.lend_for_ledger(call, place, JobKind::Verb)?;
            let typed = call.data_mut().lend(TypedWords::new(
                arguments,
                &self.machine,
                place,
                &self.database,
            ))?;
            guest.proctor_guard_ledger().call_verb(
                call,
                &self.context(place),
                arguments,
                workspace,
                store,
                typed,
            )
        });
        reply.map(Into::into)
    }

    /// Masks a stream.
    pub fn redact(&self, personal: bool, input: Source, output: Sink) -> Result<()> {
        let home = self.machine.home.to_string_lossy();
        self.guest.call(self.time_limits.event, |guest, call| {
            let (input, output) = (call.data_mut().lend(input)?, call.data_mut().lend(output)?);
            guest
                .proctor_guard_tools()
                .call_redact(call, personal.then_some(&home), input, output)
        })
    }

    /// Audits a log.
    pub fn audit(&self, place: &Place, arguments: &[String], log: Source) -> Result<Reply> {
        let reply = self.guest.call(self.time_limits.verb, |guest, call| {
            let log = call.data_mut().lend(log)?;
            let typed = call.data_mut().lend(TypedWords::new(
                arguments,
                &self.machine,
                place,
                &self.database,
            ))?;
            guest.proctor_guard_tools().call_audit(
                call,
                &self.context(place),
                arguments,
                log,
                typed,
            )
        });
        reply.map(Into::into)
    }

    /// The configured model, with its key from the environment.
    pub fn model(&self) -> Option<ConfiguredModel> {
        ConfiguredModel::new(&self.machine, &self.settings)
    }

    /// The longest that one review can take.
    pub fn review_time_limit(&self) -> Duration {
        let for_model = self
            .settings
            .model
            .as_ref()
            .map_or(0, |_| self.settings.review.review_timeout_ms.get());
        self.time_limits.review + Duration::from_millis(for_model.into())
    }

    fn lend_for_review(&self, call: &mut Store<Host>, place: &Place) -> Lent<ReviewCapabilities> {
        let (host, review) = (call.data_mut(), &self.settings.review);
        let workspace = Workspace::for_review(&self.machine, place)
            .with_roots(review.read_roots.iter().map(PathBuf::from))
            .with_file(review.policy_file.as_ref().map(PathBuf::from));
        let model = self.model().map(|model| host.lend(model)).transpose()?;
        Ok((
            host.lend(workspace)?,
            host.lend(JobStore::new(&self.database, JobKind::Review))?,
            model,
        ))
    }

    fn lend_for_ledger(
        &self,
        call: &mut Store<Host>,
        place: &Place,
        job: JobKind,
    ) -> Lent<(Resource<Workspace>, Resource<JobStore>)> {
        let host = call.data_mut();
        Ok((
            host.lend(Workspace::open(&self.machine, place))?,
            host.lend(JobStore::new(&self.database, job))?,
        ))
    }

    fn context(&self, place: &Place) -> Context {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut settings = self.settings.clone();
        // An address may hold credentials, and the guest has no use for it.
        settings
            .model
            .iter_mut()
            .for_each(|model| model.base_url.clear());
        Context {
            cwd: text(&place.cwd),
            root: place.root.as_deref().map(text),
            home: text(&self.machine.home),
            state: text(&self.machine.state),
            program: text(&self.machine.program),
            temp: text(&self.machine.temp),
            agent_folders: Vec::from_iter(profiles::all().iter().flat_map(|profile| {
                let named = self.machine.folder(&profile.home);
                let real = Some(resolved(&named)).filter(|real| *real != named);
                real.into_iter().chain([named]).map(|path| AgentFolder {
                    agent: profile.name.clone(),
                    path: text(&path),
                })
            })),
            command: "proctor".to_owned(),
            settings: proctor_base::text::json(&settings),
        }
    }
}

/// The folder beside a transcript in which the client keeps the outputs that are too long for an event.
fn long_outputs(agent: &str, transcript: Option<&Path>) -> Option<PathBuf> {
    let folder = profiles::named(agent)?
        .hooks
        .as_ref()?
        .long_outputs
        .as_ref()?;
    Some(transcript?.with_extension("").join(folder))
}
