//! Where a command's output goes.

use proctor_base::paths::AbsPath;
use proctor_programs::describe;
use proctor_shell::{Body, Command, Redirect, RedirectKind};

use super::filters::Filter;

/// Where a stream ends up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Sink {
    /// The call's standard output.
    Output,
    /// The call's standard error, which some clients report after all of its standard output.
    Errors,
    /// A file that holds nothing else.
    File(AbsPath),
    /// Nowhere, or a program that may change it.
    Lost,
}

#[derive(Debug, Clone)]
pub(super) struct Destination {
    pub sink: Sink,
    /// What it passes through on the way, in order.
    pub filters: Vec<Filter>,
}

/// Standard output and standard error.
#[derive(Debug, Clone)]
pub(super) struct Streams {
    pub out: Destination,
    pub err: Destination,
}

impl From<Sink> for Destination {
    fn from(sink: Sink) -> Self {
        let filters = Vec::new();
        Self { sink, filters }
    }
}

impl Destination {
    pub(super) fn is_shown(&self) -> bool {
        matches!(self.sink, Sink::Output | Sink::Errors)
    }

    /// This destination, reached through `filters`.
    pub(super) fn behind(&self, filters: &[Filter]) -> Self {
        Self {
            sink: self.sink.clone(),
            filters: [filters, &self.filters].concat(),
        }
    }
}

impl Default for Streams {
    fn default() -> Self {
        Self {
            out: Sink::Output.into(),
            err: Sink::Errors.into(),
        }
    }
}

impl Streams {
    /// The streams after a command's own redirections.
    pub(super) fn redirected(&self, redirects: &[Redirect], folder: Option<&AbsPath>) -> Self {
        let mut streams = self.clone();
        for redirect in redirects.iter().filter(|it| !is_input(it)) {
            let destination = match (redirect.kind, redirect.target.literal(), folder) {
                (RedirectKind::Duplicate, Some("1"), _) | (_, Some("/dev/stdout"), _) => {
                    streams.out.clone()
                }
                (RedirectKind::Duplicate, Some("2"), _) | (_, Some("/dev/stderr"), _) => {
                    streams.err.clone()
                }
                (RedirectKind::Write, Some(path), Some(folder)) if !path.starts_with("/dev/") => {
                    Sink::File(folder.join(path)).into()
                }
                _ => Sink::Lost.into(),
            };
            match redirect.descriptor {
                None | Some(1) => streams.out = destination,
                Some(2) => streams.err = destination,
                Some(_) => {}
            }
        }
        streams
    }

    /// The streams of each command of a pipeline, before its own redirections.
    pub(super) fn through(&self, commands: &[Command], folder: Option<&AbsPath>) -> Vec<Self> {
        let mut all = vec![self.clone(); commands.len()];
        for (index, reader) in commands.iter().enumerate().skip(1).rev() {
            let onward = all[index].redirected(&reader.redirects, folder).out;
            all[index - 1].out = match input_filter(reader) {
                Some(filter) => onward.behind(&[filter]),
                None => Sink::Lost.into(),
            };
        }
        all
    }
}

pub(super) fn is_input(redirect: &Redirect) -> bool {
    matches!(redirect.kind, RedirectKind::Read | RedirectKind::Text)
}

/// The filter that a command applies to what is piped into it.
fn input_filter(command: &Command) -> Option<Filter> {
    let Body::Simple(simple) = &command.body else {
        return None;
    };
    let (filter, file) = Filter::of(&simple.words, &describe(&simple.words))?;
    let reads_the_pipe = file.is_none() && !command.redirects.iter().any(is_input);
    (reads_the_pipe && simple.assignments.is_empty()).then_some(filter)
}
