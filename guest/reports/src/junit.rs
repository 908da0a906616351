//! JUnit XML. Test cases are counted one by one: producers disagree on what their totals mean.

use proctor_base::limits::MAX_DOCUMENT_DEPTH;
use quick_xml::Reader;
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};

use crate::{Counts, Flaw, Format, Report, Unreadable};

enum Element {
    Suite { declares_failures: bool },
    Case(Outcome),
    Other,
}

/// The worst that is said of a case counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Passed,
    Skipped,
    Failed,
}

struct Document {
    /// The open elements, each with the cases that it holds so far.
    open: Vec<(Element, Counts)>,
    report: Report,
    has_root: bool,
}

pub(crate) fn read(xml: &str) -> Result<Report, Unreadable> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut document = Document {
        open: Vec::new(),
        report: Report::empty(Format::JUNIT),
        has_root: false,
    };
    let malformed = |position: u64| Unreadable::Malformed {
        line: 1 + xml
            .bytes()
            .take(position as usize)
            .filter(|&byte| byte == b'\n')
            .count(),
    };
    loop {
        match reader
            .read_event()
            .map_err(|_| malformed(reader.error_position()))?
        {
            Event::Start(_) if document.open.len() == MAX_DOCUMENT_DEPTH => {
                return Err(Unreadable::TooDeep);
            }
            Event::Start(tag) => {
                let element = document
                    .element(&tag)
                    .map_err(|_| malformed(reader.buffer_position()))?;
                if document.open.is_empty() && !matches!(element, Element::Suite { .. }) {
                    return Err(Unreadable::UnknownFormat);
                }
                document.has_root = true;
                document.open.push((element, Counts::default()));
            }
            Event::End(_) => document.close(),
            Event::DocType(declarations) if declarations.contains("<!ENTITY") => {
                return Err(Unreadable::Entities);
            }
            Event::Eof if document.open.is_empty() && document.has_root => {
                return Ok(document.report);
            }
            Event::Eof => return Err(malformed(reader.buffer_position())),
            _ => {}
        }
    }
}

impl Document {
    fn element(&mut self, tag: &BytesStart) -> Result<Element, AttrError> {
        let outcome = match tag.local_name().as_ref() {
            "testsuites" | "testsuite" => {
                let mut declares_failures = false;
                each_attribute(tag, |name, value| {
                    declares_failures |=
                        matches!(name, "failures" | "errors") && is_positive(value);
                })?;
                return Ok(Element::Suite { declares_failures });
            }
            "testcase" => {
                let mut outcome = Outcome::Passed;
                each_attribute(tag, |name, value| {
                    outcome = outcome.max(stated_outcome(name, value))
                })?;
                return Ok(Element::Case(outcome));
            }
            "failure" | "error" => Outcome::Failed,
            "skipped" => Outcome::Skipped,
            _ => return Ok(Element::Other),
        };
        match self.open.last_mut() {
            Some((Element::Case(known), _)) => *known = outcome.max(*known),
            Some((Element::Suite { .. }, _)) if outcome == Outcome::Failed => {
                self.report.note(Flaw::UncountedFailure)
            }
            _ => {}
        }
        Ok(Element::Other)
    }

    fn close(&mut self) {
        let Some((element, mut counts)) = self.open.pop() else {
            return;
        };
        match element {
            Element::Suite {
                declares_failures: true,
            } if counts.failed == 0 => self.report.note(Flaw::Inconsistent),
            Element::Case(Outcome::Failed) if counts.failed == 0 => counts += Counts::failed(1),
            Element::Case(Outcome::Skipped) if counts.total() == 0 => counts = Counts::skipped(1),
            Element::Case(Outcome::Passed) if counts.total() == 0 => counts = Counts::passed(1),
            _ => {}
        }
        *self
            .open
            .last_mut()
            .map_or(&mut self.report.counts, |(_, outer)| outer) += counts;
    }
}

fn each_attribute(tag: &BytesStart, mut visit: impl FnMut(&str, &str)) -> Result<(), AttrError> {
    // Every copy of a repeated attribute is visited, so none needs to be refused.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        visit(attribute.key.local_name().as_ref(), attribute.value.trim());
    }
    Ok(())
}

fn is_positive(number: &str) -> bool {
    number.parse::<f64>().is_ok_and(|number| number > 0.0)
}

/// GoogleTest, CTest and others give the outcome as an attribute.
fn stated_outcome(name: &str, value: &str) -> Outcome {
    if !matches!(name, "status" | "result") {
        return Outcome::Passed;
    }
    match value.to_ascii_lowercase().as_str() {
        "fail" | "failed" | "failure" | "error" | "errored" => Outcome::Failed,
        "disabled" | "ignored" | "notrun" | "pending" | "skip" | "skipped" | "suppressed" => {
            Outcome::Skipped
        }
        _ => Outcome::Passed,
    }
}
