use proctor_share::page::{Criterion, Notice, Page, PageEntry, Status, Step, render};

use crate::token;

const GREEN: Step = Step::Check(Status::Passed);
const RED: Step = Step::Check(Status::Failed);

fn page(status: Status, steps: &[Step]) -> Page {
    let entry = |(number, &step)| PageEntry {
        step,
        label: format!("step {number}"),
        ..PageEntry::default()
    };
    Page {
        status,
        timeline: steps.iter().enumerate().map(entry).collect(),
        ..Page::default()
    }
}

#[test]
fn only_edits_after_the_last_green_run_are_called_out() {
    let stale = render(&page(
        Status::Inconclusive,
        &[Step::Edit, GREEN, Step::Edit, RED, Step::Edit],
    ));
    assert!(
        stale.contains("2 edits after the last green run")
            && stale.contains("2 edits that no green run has seen")
    );

    let checked = page(
        Status::Inconclusive,
        &[GREEN, Step::Edit, GREEN, Step::Call],
    );
    let undone = page(Status::Passed, &[GREEN, Step::Edit, Step::Edit]);
    for quiet in [checked, undone, Page::default()] {
        assert!(!render(&quiet).contains("after the last green run"));
    }
}

#[test]
fn no_denial_is_lost_among_ten_thousand_calls() {
    let mut page = page(
        Status::Passed,
        &[Step::Call, Step::Call, Step::Edit, GREEN].repeat(2500),
    );
    page.timeline
        .iter_mut()
        .step_by(1000)
        .for_each(|entry| entry.denied = true);
    let html = render(&page);
    let attention = &html[..html.find("id=\"timeline\"").unwrap()];
    assert!(
        (0..10).all(
            |thousands| attention.contains(&format!("href=\"#call-{}\"", thousands * 1000 + 1))
        )
    );
    assert_eq!(html.matches("id=\"call-").count(), 10_000);
    assert!(html.len() < 1_500_000);
}

#[test]
fn every_field_stays_text_with_its_secrets_masked() {
    let planted = || format!("`\"><img src=x>` \x1b[2J \u{202e} /home/kim/a {}", token());
    let entry = |step, denied| PageEntry {
        at_ms: Some(u64::MAX),
        step,
        label: planted(),
        note: planted(),
        denied,
        hazards: vec![planted()],
    };
    let html = render(&Page {
        title: planted(),
        status: Status::Failed,
        summary: planted(),
        facts: vec![(planted(), planted())],
        attention: vec![Notice {
            status: Status::Failed,
            headline: planted(),
            detail: planted(),
        }],
        criteria: vec![Criterion {
            description: planted(),
            reason: planted(),
            remedy: planted(),
            details: vec![planted()],
            ..Criterion::default()
        }],
        timeline: vec![
            entry(GREEN, false),
            entry(Step::Edit, true),
            entry(Step::Claim, false),
        ],
        omitted: 0,
        home: "/home/kim".into(),
    });
    assert!(html.contains("&lt;img src=x&gt;"));
    for alive in ["<img", "\x1b", "\u{202e}", "/home/kim", &token()] {
        assert!(!html.contains(alive), "{alive:?}");
    }
}

#[test]
fn long_text_is_cut_after_it_is_masked() {
    let titled = |title: String| {
        render(&Page {
            title,
            ..Page::default()
        })
    };
    assert!(!titled("é".repeat(600)).contains('…') && titled("é".repeat(601)).contains('…'));
    assert!(!titled(format!("{} {}", "é".repeat(580), token())).contains("ghp_"));
}
