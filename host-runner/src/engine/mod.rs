//! The component under wasmtime: a fresh instance for each call, with a memory cap and a deadline.

mod config;
mod embedded;
mod exports;
mod host;
mod imports;
mod wasi;

use std::thread;
use std::time::Duration;

use proctor_base::{Code, Error};
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Engine, Store, UpdateDeadline};

pub use embedded::NativeCode;
pub use host::Host;

pub mod bindings {
    //! The WIT package in Rust.

    wasmtime::component::bindgen!({
        path: "../wit",
        world: "proctor",
        imports: { default: trappable },
        with: {
            "proctor:guard/files.workspace": crate::capabilities::Workspace,
            "proctor:guard/records.store": crate::capabilities::JobStore,
            "proctor:guard/models.model": crate::capabilities::ConfiguredModel,
            "proctor:guard/checks.commands": crate::capabilities::SandboxedCommands,
            "proctor:guard/history.base-commit": crate::capabilities::BaseCommit,
            "proctor:guard/human.typed": crate::capabilities::TypedWords,
            "proctor:guard/streams.source": crate::capabilities::Source,
            "proctor:guard/streams.sink": crate::capabilities::Sink,
        },
    });
}

use bindings::proctor::guard::types::Failure;
use bindings::{Proctor, ProctorPre};

/// How often a running guest is checked against its deadline.
const EPOCH: Duration = Duration::from_millis(50);

/// A linked component, ready to be called.
#[derive(Clone)]
pub struct Guest(ProctorPre<Host>);

impl Guest {
    /// Proctor's own component, which the build compiled into this program.
    pub fn embedded() -> anyhow::Result<Self> {
        Self::load(embedded::PROCTOR)
    }

    /// Links a component that is part of this program.
    pub fn load(code: &'static NativeCode) -> anyhow::Result<Self> {
        let loaded = code.loaded.get_or_init(|| {
            let component = code.load(config::engine_config())?;
            keep_time(component.engine().clone());
            link(&component)
        });
        loaded
            .as_ref()
            .cloned()
            .map_err(|error| anyhow::anyhow!("cannot load the component: {error:#}"))
    }

    /// The names of the interfaces that the component imports.
    pub fn imports(&self) -> Vec<String> {
        let component = self.0.instance_pre().component().component_type();
        component
            .imports(self.0.engine())
            .map(|(name, _)| name.to_owned())
            .collect()
    }

    /// Makes one call in a new instance, so no state and no handle outlives it. A trap is an error, never an answer.
    pub fn call<T>(
        &self,
        time_limit: Duration,
        export: impl FnOnce(&Proctor, &mut Store<Host>) -> wasmtime::Result<Result<T, Failure>>,
    ) -> Result<T, Error> {
        let mut store = Store::new(self.0.engine(), Host::new(time_limit));
        store.limiter(|host| &mut host.limits);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store
                .data()
                .time_left()
                .map(|_| UpdateDeadline::Continue(1))
        });
        match self
            .0
            .instantiate(&mut store)
            .and_then(|instance| export(&instance, &mut store))
        {
            Ok(answer) => {
                answer.map_err(|failure| Error::new(Code::named(&failure.code), failure.message))
            }
            Err(trap) => {
                let cause = store
                    .data()
                    .panic_message()
                    .unwrap_or_else(|| trap.root_cause().to_string());
                Err(Error::new(
                    Code::Unknown,
                    format!("the component was stopped: {cause}"),
                ))
            }
        }
    }
}

fn keep_time(engine: Engine) {
    thread::spawn(move || {
        loop {
            thread::sleep(EPOCH);
            engine.increment_epoch();
        }
    });
}

fn link(component: &Component) -> wasmtime::Result<Guest> {
    let mut linker = Linker::new(component.engine());
    Proctor::add_to_linker::<_, HasSelf<_>>(&mut linker, |host| host)?;
    wasi::link(&mut linker)?;
    Ok(Guest(ProctorPre::new(linker.instantiate_pre(component)?)?))
}
