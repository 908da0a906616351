//! The packages of a monorepo.

use proctor_evidence::Status::{Failed, Inconclusive, Passed};

use crate::project::{Project, expect};

const SPLIT: &str = "human: mkdir api web && cp calc.py test_add.py api && mv calc.py test_mul.py web && rm test_add.py";

fn split(criterion: &str) -> Project {
    let project = Project::new();
    project.play(&[
        SPLIT,
        "proctor: new Add",
        &format!("proctor: criterion {criterion}"),
    ]);
    project
}

#[test]
fn a_criterion_is_about_its_own_folder() {
    for criterion in [
        "add-command pytest --in api",
        "add-test --command pytest --in ./api/",
        "add-test --in api",
    ] {
        let project = split(criterion);
        let after = |steps: &[&str]| project.play(steps).status();
        assert_eq!(after(&["cd web && pytest"]), Inconclusive, "{criterion}");
        assert_eq!(
            after(&["cd api && pytest -k add"]),
            Inconclusive,
            "{criterion}"
        );
        assert_eq!(after(&["cd api && pytest"]), Passed, "{criterion}");
        assert_eq!(
            after(&["echo broken add > api/calc.py", "cd api && pytest"]),
            Failed,
            "{criterion}"
        );
        assert_eq!(
            after(&["sed -i /add/d api/test_add.py", "cd api && pytest"]),
            Inconclusive,
            "{criterion}"
        );
    }
}

#[test]
fn with_no_contract_every_package_must_be_tested() {
    expect("", Inconclusive, &[&[SPLIT, "cd api && pytest"]]);
    expect(
        "",
        Passed,
        &[&[SPLIT, "cd api && pytest", "cd web && pytest"]],
    );
}
