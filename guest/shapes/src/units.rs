//! Turns a file's outline into its tests, its helpers and the rest.

use std::collections::HashMap;

use crate::body::{Body, Reach};
use crate::languages::{Declaration, Language, Outline};
use crate::shape::stored_name;
use crate::tokens::{self, Code, Token};
use crate::word::Digest;
use crate::{Rigor, Unit, UnitKind, Word, Words, source};

/// A test's call counts as an assertion through this many helpers in a row.
const HELPER_DEPTH: usize = 2;

pub(crate) fn read(language: &Language, outline: &Outline) -> Vec<Unit> {
    if outline.declarations.is_empty() && outline.rest.is_empty() {
        return Vec::new();
    }
    let helpers = asserting_helpers(language, outline);
    let mut rest = Body::new(language, &helpers);
    for code in &outline.rest {
        rest.walk(code, Reach::default());
    }
    let (mut units, mut checked) = (Vec::new(), Vec::new());
    for declaration in &outline.declarations {
        let Declaration {
            kind,
            name,
            parameters,
            marks,
            ..
        } = declaration;
        let body = walk(language, &helpers, declaration);
        checked.extend(checked_names(&body).iter());
        let code = [
            &marks.rows[..],
            &marks.preamble,
            &[parameters, declaration.body],
        ]
        .concat();
        let mut unit = Unit {
            kind: *kind,
            name: stored_name(name),
            group: marks.group,
            id: Word::of(name),
            ..finish(body, &code, &[])
        };
        // pytest hands a test the fixtures that its parameters name.
        unit.terms = unit
            .terms
            .iter()
            .chain(parameters.iter().filter(|it| it.is_name()).map(Token::word))
            .collect();
        if *kind == UnitKind::Test {
            unit.off = marks.off.or(unit.off).or(rest.off);
            unit.skip_conditions += marks.skip_conditions + rest.skip_conditions;
        }
        units.push(unit);
    }
    units.push(Unit {
        kind: UnitKind::File,
        ..finish(rest, &outline.rest, &checked)
    });
    units
}

fn walk<'a>(
    language: &'a Language,
    helpers: &'a HashMap<&str, Rigor>,
    declaration: &Declaration,
) -> Body<'a> {
    let mut body = Body::new(language, helpers);
    declaration
        .marks
        .rows
        .iter()
        .for_each(|rows| body.rows(rows));
    for code in declaration.marks.preamble.iter().chain([&declaration.body]) {
        body.walk(code, Reach::default());
    }
    body
}

/// A helper that only checks `err == nil` sets things up: calling it asserts nothing.
fn asserting_helpers<'a>(language: &Language, outline: &Outline<'a>) -> HashMap<&'a str, Rigor> {
    let mut helpers = HashMap::new();
    for _ in 0..HELPER_DEPTH {
        let declared = outline
            .declarations
            .iter()
            .filter(|it| it.kind == UnitKind::Helper);
        let rigors = declared.filter_map(|helper| {
            let assertions = walk(language, &helpers, helper).assertions;
            let rigor = assertions
                .iter()
                .filter(|it| it.bypass.is_none())
                .map(|it| it.rigor)
                .max()?;
            (rigor > Rigor::Exists).then_some((helper.name, rigor))
        });
        helpers = rigors.collect();
        if helpers.is_empty() {
            break;
        }
    }
    helpers
}

fn checked_names(body: &Body) -> Words {
    let asserted = body
        .assertions
        .iter()
        .flat_map(|it| it.names.iter().chain(it.values.iter().copied()));
    asserted.chain(body.tables.iter().copied()).collect()
}

/// `checked_elsewhere` are the names that other units' assertions rest on.
fn finish(mut body: Body, code: &[Code], checked_elsewhere: &[Word]) -> Unit {
    let checked: Words = checked_names(&body)
        .iter()
        .chain(checked_elsewhere.iter().copied())
        .collect();
    for (name, values) in body.constants {
        let class = if checked.contains(name) {
            &mut body.expected
        } else {
            &mut body.inputs
        };
        class.extend(values);
    }
    let (mut digest, mut terms) = (Digest::default(), Vec::new());
    for code in code {
        tokens::digest(code, &mut digest);
        source::terms(code, &mut terms);
    }
    Unit {
        digest: digest.value(),
        off: body.off,
        skip_conditions: body.skip_conditions,
        assertions: body.assertions,
        expected: body.expected,
        inputs: body.inputs,
        terms: terms.into_iter().collect(),
        subjects: body.subjects.into_iter().collect(),
        mocks: body.mocks.into_iter().collect(),
        ..Unit::default()
    }
}
