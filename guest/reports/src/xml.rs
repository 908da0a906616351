//! Reports in XML: JUnit, NUnit and TRX. Test cases are counted one by one: producers disagree on what their totals mean.

use proctor_base::limits::MAX_DOCUMENT_DEPTH;
use quick_xml::Reader;
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};

use crate::{Counts, Flaw, Format, Report, Unreadable};

enum Element {
    /// With the flaw to note if it is said to have failed, and holds no test that did.
    Suite(Option<Flaw>),
    /// With its name.
    Case(Outcome, String),
    /// Says how the case or suite around it ended.
    Result(Outcome),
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
}

pub(crate) fn read(xml: &str) -> Result<Report, Unreadable> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut document = Document {
        open: Vec::new(),
        report: Report::empty(Format::JUNIT),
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
                if document.open.is_empty() {
                    document.report.format = match tag.local_name().as_ref() {
                        "testsuites" | "testsuite" => Format::JUNIT,
                        "test-run" | "test-results" => Format::NUNIT,
                        "TestRun" => Format::TRX,
                        _ => return Err(Unreadable::UnknownFormat),
                    };
                    document.report.summaries += 1;
                }
                let element = match document.report.format {
                    Format::NUNIT => nunit(&tag),
                    Format::TRX => trx(&tag),
                    _ => junit(&tag),
                };
                document.open(element.map_err(|_| malformed(reader.buffer_position()))?);
            }
            Event::End(_) => document.close(),
            Event::DocType(declarations) if declarations.contains("<!ENTITY") => {
                return Err(Unreadable::Entities);
            }
            Event::Eof if document.open.is_empty() && document.report.summaries > 0 => {
                return Ok(document.report);
            }
            Event::Eof => return Err(malformed(reader.buffer_position())),
            _ => {}
        }
    }
}

impl Document {
    fn open(&mut self, element: Element) {
        if let Element::Result(outcome) = element {
            match self.open.last_mut() {
                Some((Element::Case(known, _), _)) => *known = outcome.max(*known),
                Some((Element::Suite(_), _))
                    if outcome == Outcome::Failed && self.report.format == Format::JUNIT =>
                {
                    self.report.note(Flaw::UncountedFailure);
                }
                Some((Element::Suite(flaw), _)) if outcome == Outcome::Failed => {
                    *flaw = Some(Flaw::UncountedFailure)
                }
                _ => {}
            }
        }
        self.open.push((element, Counts::NONE));
    }

    fn close(&mut self) {
        let Some((element, mut counts)) = self.open.pop() else {
            return;
        };
        match element {
            Element::Suite(Some(flaw)) if counts.failed == 0 => self.report.note(flaw),
            Element::Case(Outcome::Failed, name) if counts.failed == 0 => {
                counts += Counts::failed(1);
                self.report.name_failed_test(&name);
            }
            Element::Case(Outcome::Skipped, _) if counts.total() == 0 => {
                counts = Counts::skipped(1)
            }
            Element::Case(Outcome::Passed, _) if counts.total() == 0 => counts = Counts::passed(1),
            _ => {}
        }
        *self
            .open
            .last_mut()
            .map_or(&mut self.report.counts, |(_, outer)| outer) += counts;
    }
}

fn junit(tag: &BytesStart) -> Result<Element, AttrError> {
    Ok(match tag.local_name().as_ref() {
        "testsuites" | "testsuite" => {
            let mut declares_failures = false;
            each_attribute(tag, |name, value| {
                declares_failures |= matches!(name, "failures" | "errors") && is_positive(value);
            })?;
            Element::Suite(declares_failures.then_some(Flaw::Inconsistent))
        }
        // GoogleTest, CTest and others give the outcome as an attribute.
        "testcase" => case(tag, "name", Outcome::Passed)?,
        "failure" | "error" => Element::Result(Outcome::Failed),
        "skipped" => Element::Result(Outcome::Skipped),
        _ => Element::Other,
    })
}

/// Versions 2 and 3.
fn nunit(tag: &BytesStart) -> Result<Element, AttrError> {
    Ok(match tag.local_name().as_ref() {
        "test-run" | "test-results" | "test-suite" => {
            let has_failed = stated_outcome(tag)? == Some(Outcome::Failed);
            Element::Suite(has_failed.then_some(Flaw::UncountedFailure))
        }
        "test-case" => case(tag, "name", Outcome::Skipped)?,
        _ => Element::Other,
    })
}

fn trx(tag: &BytesStart) -> Result<Element, AttrError> {
    Ok(match tag.local_name().as_ref() {
        "TestRun" => Element::Suite(None),
        "UnitTestResult" => case(tag, "testName", Outcome::Skipped)?,
        "ResultSummary" => Element::Result(stated_outcome(tag)?.unwrap_or(Outcome::Passed)),
        _ => Element::Other,
    })
}

/// A test case, which ended as `otherwise` unless it states an outcome that is known.
fn case(tag: &BytesStart, name_attribute: &str, otherwise: Outcome) -> Result<Element, AttrError> {
    let mut name = String::new();
    each_attribute(tag, |attribute, value| {
        if attribute == name_attribute {
            name = quick_xml::escape::unescape(value)
                .unwrap_or_default()
                .into_owned();
        }
    })?;
    Ok(Element::Case(
        stated_outcome(tag)?.unwrap_or(otherwise),
        name,
    ))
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

fn stated_outcome(tag: &BytesStart) -> Result<Option<Outcome>, AttrError> {
    let mut worst = None;
    each_attribute(tag, |name, value| {
        if matches!(name, "status" | "result" | "outcome") {
            worst = worst.max(match value.to_ascii_lowercase().as_str() {
                "passed" | "success" | "warning" => Some(Outcome::Passed),
                "disabled" | "ignored" | "inconclusive" | "notexecuted" | "notrun" | "pending"
                | "skip" | "skipped" | "suppressed" => Some(Outcome::Skipped),
                "aborted"
                | "cancelled"
                | "error"
                | "errored"
                | "fail"
                | "failed"
                | "failure"
                | "notrunnable"
                | "passedbutrunaborted"
                | "timeout" => Some(Outcome::Failed),
                _ => None,
            });
        }
    })?;
    Ok(worst)
}
