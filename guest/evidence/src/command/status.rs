//! What the exit status of a part of a line says of the steps in it.

/// Steps are named by their place in the line.
///
/// For `lint && pytest | tail`, a status of 0 proves `lint` and `tail`, and any other comes from `lint`.
#[derive(Debug, Clone, Default)]
pub(super) struct Status {
    /// If it is 0, each of these ran and exited with 0.
    pub proves: Vec<usize>,
    /// If it is not, it is the status of one of these.
    pub sources: Vec<usize>,
}

impl Status {
    pub(super) fn of_step(index: usize, may_fail: bool) -> Self {
        Self {
            proves: vec![index],
            sources: Vec::from_iter(may_fail.then_some(index)),
        }
    }

    /// The status of `self && other`.
    pub(super) fn and(mut self, other: Self) -> Self {
        self.proves.extend(other.proves);
        self.sources.extend(other.sources);
        self
    }
}
