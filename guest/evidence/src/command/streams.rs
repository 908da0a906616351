//! Where a command's output goes.

use proctor_base::paths;
use proctor_shell::{Body, Command, Redirect, RedirectKind};

use super::programs::{self, Filter};

/// Where one stream ends up.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) enum Destination {
    /// In the call's output, all of it.
    #[default]
    Shown,
    /// There too, but only its end.
    Tailed,
    /// In this absolute file, which holds nothing else.
    File(String),
    /// Nowhere, or through a program that may change it.
    Lost,
}

/// Standard output and standard error.
#[derive(Debug, Clone, Default)]
pub(super) struct Streams {
    pub out: Destination,
    pub err: Destination,
}

impl Streams {
    pub(super) const LOST: Self = Self {
        out: Destination::Lost,
        err: Destination::Lost,
    };

    /// The streams after a command's own redirections.
    pub(super) fn redirected(&self, redirects: &[Redirect], folder: Option<&str>) -> Self {
        let mut streams = self.clone();
        for redirect in redirects {
            let destination = match (redirect.kind, redirect.target.literal()) {
                (RedirectKind::Read | RedirectKind::Text, _) => continue,
                (RedirectKind::Duplicate, Some("1")) => streams.out.clone(),
                (RedirectKind::Duplicate, Some("2")) => streams.err.clone(),
                (RedirectKind::Write, Some(path)) if !path.starts_with("/dev/") => folder
                    .map_or(Destination::Lost, |folder| {
                        Destination::File(paths::absolute(folder, path))
                    }),
                _ => Destination::Lost,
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
    pub(super) fn through(&self, commands: &[Command], folder: Option<&str>) -> Vec<Self> {
        let mut all = vec![self.clone(); commands.len()];
        for (index, reader) in commands.iter().enumerate().skip(1).rev() {
            let reads_elsewhere = reader
                .redirects
                .iter()
                .any(|redirect| matches!(redirect.kind, RedirectKind::Read | RedirectKind::Text));
            let filter = match &reader.body {
                Body::Simple(simple) if simple.assignments.is_empty() && !reads_elsewhere => {
                    programs::filter(&simple.words)
                }
                _ => None,
            };
            all[index - 1].out =
                match (filter, all[index].redirected(&reader.redirects, folder).out) {
                    (
                        Some(Filter {
                            tails: false,
                            reads: None,
                        }),
                        onward,
                    ) => onward,
                    (
                        Some(Filter {
                            tails: true,
                            reads: None,
                        }),
                        Destination::Shown | Destination::Tailed,
                    ) => Destination::Tailed,
                    _ => Destination::Lost,
                };
        }
        all
    }
}
