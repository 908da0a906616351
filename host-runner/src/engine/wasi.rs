//! The part of WASI that Rust's standard library imports. Its files and sockets are not linked at all.

use wasmtime::component::{HasSelf, Linker, ResourceTable};
use wasmtime::{Result, bail};
use wasmtime_wasi::WasiView;
use wasmtime_wasi::cli::{WasiCli, WasiCliView};
use wasmtime_wasi::clocks::{WasiClocks, WasiClocksView};
use wasmtime_wasi::p2::bindings::sync::io;
use wasmtime_wasi::p2::bindings::{cli, clocks, random};
use wasmtime_wasi::random::{WasiRandom, WasiRandomView};

use super::Host;

/// The name under which wasmtime-wasi links the only functions that can sleep.
const POLL: &str = "wasi:io/poll@0.2.12";

pub(super) fn link(linker: &mut Linker<Host>) -> Result<()> {
    cli::environment::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    cli::exit::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    cli::stdin::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    cli::stdout::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    cli::stderr::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    cli::terminal_input::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    cli::terminal_output::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    cli::terminal_stdin::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    cli::terminal_stdout::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    cli::terminal_stderr::add_to_linker::<_, WasiCli>(linker, Host::cli)?;
    clocks::monotonic_clock::add_to_linker::<_, WasiClocks>(linker, Host::clocks)?;
    clocks::wall_clock::add_to_linker::<_, WasiClocks>(linker, Host::clocks)?;
    random::insecure_seed::add_to_linker::<_, WasiRandom>(linker, Host::random)?;
    random::random::add_to_linker::<_, WasiRandom>(linker, Host::random)?;
    io::error::add_to_linker::<_, HasSelf<_>>(linker, table)?;
    io::poll::add_to_linker::<_, HasSelf<_>>(linker, table)?;
    io::streams::add_to_linker::<_, HasSelf<_>>(linker, table)?;

    // An epoch interrupts only running code, so a guest that slept would outlast its deadline.
    let mut poll = linker.allow_shadowing(true).instance(POLL)?;
    for sleeper in ["poll", "[method]pollable.block"] {
        poll.func_new(sleeper, |_, _, _, _| bail!("it may not sleep"))?;
    }
    Ok(())
}

fn table(host: &mut Host) -> &mut ResourceTable {
    host.ctx().table
}
