//! How a status looks.

use maud::{Markup, html};

use super::Status;

pub(super) trait Look {
    fn word(self) -> &'static str;
    /// The style sheet's name for its colour.
    fn class(self) -> &'static str;
    /// A shape as well as a colour, drawn so that it needs no font.
    fn icon(self) -> Markup;
}

impl Look for Status {
    fn word(self) -> &'static str {
        match self {
            Self::Passed => "Passed",
            Self::Failed => "Failed",
            Self::Inconclusive => "Inconclusive",
            Self::NotRun => "Not run",
        }
    }

    fn class(self) -> &'static str {
        match self {
            Self::Passed => "good",
            Self::Failed => "bad",
            Self::Inconclusive => "warn",
            Self::NotRun => "none",
        }
    }

    fn icon(self) -> Markup {
        let strokes = match self {
            Self::Passed => "M6 10.5l2.8 2.8L14 7.5",
            Self::Failed => "M7 7l6 6M13 7l-6 6",
            Self::Inconclusive => "M10 5.5v5.5M10 14.3v.1",
            Self::NotRun => "M6.5 10h7",
        };
        html! { svg .icon viewBox="0 0 20 20" aria-hidden="true" { circle cx="10" cy="10" r="10" {} path d=(strokes) {} } }
    }
}
