use proctor_base::limits::{MAX_DOCUMENT_DEPTH, MAX_REPORT_BYTES};
use proctor_reports::{Flaw, Unreadable, read_file};

use crate::{Gist, gist};

fn read(xml: &str) -> Result<Gist, Unreadable> {
    read_file(xml.as_bytes()).map(gist)
}

#[test]
fn each_case_counts_once_by_its_worst_result() {
    let xml = r#"<?xml version="1.0"?><testsuites tests="99"><testsuite><testsuite>
        <testcase><flakyFailure/><system-out><![CDATA[<failure/>]]> &lt;error/&gt;</system-out></testcase>
        <testcase><skipped/><error/><failure/></testcase>
        <testcase status="FAILED"/> <!-- <testcase/> -->
        <testcase status="notrun"/><testcase><skipped/></testcase>
        </testsuite></testsuite></testsuites>"#;
    assert_eq!(read(xml), Ok(([1, 2, 2], None)));
    assert_eq!(
        read(&format!("\u{feff}\r\n{}", xml.replace('\n', "\r\n"))),
        read(xml)
    );
}

#[test]
fn a_failure_outside_the_cases_is_a_flaw() {
    assert_eq!(
        read(r#"<testsuite errors="0"><testcase/></testsuite>"#),
        Ok(([1, 0, 0], None))
    );
    assert_eq!(
        read(r#"<testsuite errors="1"><testcase/></testsuite>"#),
        Ok(([1, 0, 0], Some(Flaw::Inconsistent)))
    );
    assert_eq!(
        read("<testsuite><testcase/><error/></testsuite>"),
        Ok(([1, 0, 0], Some(Flaw::UncountedFailure)))
    );
}

#[test]
fn a_report_cut_off_anywhere_is_unreadable() {
    let xml = "<testsuites>\n<testsuite name='a'><testcase/></testsuite>\n</testsuites>";
    assert!(read(xml).is_ok());
    assert!((0..xml.len()).all(|cut| read(&xml[..cut]).is_err()));
    assert_eq!(
        read("<testsuite>\n<testcase></testsuite>"),
        Err(Unreadable::Malformed { line: 2 })
    );
}

#[test]
fn other_xml_is_no_report() {
    assert_eq!(
        read("<html><testcase/></html>"),
        Err(Unreadable::UnknownFormat)
    );
}

#[test]
fn entities_are_never_expanded() {
    let body = "<testsuite><testcase>&result;</testcase></testsuite>";
    assert_eq!(
        read(&format!(
            "<!DOCTYPE t [<!ENTITY result '<failure/>'>]>{body}"
        )),
        Err(Unreadable::Entities)
    );
    assert_eq!(
        read("<!DOCTYPE testsuite><testsuite><testcase/></testsuite>"),
        Ok(([1, 0, 0], None))
    );
}

#[test]
fn elements_nest_up_to_the_limit() {
    let nested = |depth: usize| {
        format!(
            "{}<testcase/>{}",
            "<testsuite>".repeat(depth - 1),
            "</testsuite>".repeat(depth - 1)
        )
    };
    assert_eq!(read(&nested(MAX_DOCUMENT_DEPTH)), Ok(([1, 0, 0], None)));
    assert_eq!(
        read(&nested(MAX_DOCUMENT_DEPTH + 1)),
        Err(Unreadable::TooDeep)
    );
}

#[test]
fn a_file_is_read_up_to_the_size_limit() {
    let mut bytes = vec![b' '; MAX_REPORT_BYTES + 1];
    bytes[.."<html>".len()].copy_from_slice(b"<html>");
    assert_eq!(read_file(&bytes), Err(Unreadable::TooLarge));
    assert_eq!(
        read_file(&bytes[..MAX_REPORT_BYTES]),
        Err(Unreadable::UnknownFormat)
    );
}

#[test]
fn trx_counts_inner_results_and_heeds_its_summary() {
    let trx = |outcome: &str| {
        format!(
            r#"<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
            <UnitTestResult outcome="Passed"><InnerResults>
                <UnitTestResult outcome="Passed"/><UnitTestResult outcome="Passed"/>
            </InnerResults></UnitTestResult>
            <UnitTestResult outcome="NotExecuted"/>
            </Results><ResultSummary outcome="{outcome}"/></TestRun>"#
        )
    };
    assert_eq!(read(&trx("Completed")), Ok(([2, 0, 1], None)));
    assert_eq!(
        read(&trx("Aborted")),
        Ok(([2, 0, 1], Some(Flaw::UncountedFailure)))
    );
}

#[test]
fn nunit_counts_cases_and_a_failed_tear_down() {
    let red = r#"<test-run result="Failed"><test-suite result="Failed"><test-case name="Totals(&quot;a&quot;)" result="Failed"/>
        <test-case result="Passed"/><test-case result="Inconclusive"/></test-suite></test-run>"#;
    assert_eq!(read(red), Ok(([1, 1, 1], None)));
    assert_eq!(
        read_file(red.as_bytes()).unwrap().failed_tests,
        [r#"Totals("a")"#]
    );
    assert_eq!(
        read(
            r#"<test-results><test-suite result="Failure"><test-case result="Success"/></test-suite></test-results>"#
        ),
        Ok(([1, 0, 0], Some(Flaw::UncountedFailure)))
    );
}
