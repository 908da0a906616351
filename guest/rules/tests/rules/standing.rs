//! The user's `allow` and `forbid`.

use proctor_base::grants::{Effect, StandingRule};
use proctor_base::settings::Triage;
use proctor_rules::RuleResult::{
    Approved, Catastrophe, Forbidden, Granted, SelfProtection, Undecided,
};
use proctor_rules::is_valid_prefix;

use crate::project::Project;

fn with(rules: &[(Effect, &str)]) -> Project {
    let standing = rules
        .iter()
        .map(|&(effect, prefix)| StandingRule {
            effect,
            prefix: prefix.into(),
        })
        .collect();
    Project {
        standing,
        ..Project::new(Triage::Reads)
    }
}

#[test]
fn a_grant_covers_its_command_and_nothing_beside_it() {
    let project = with(&[(Effect::Allow, "git push")]);
    project.expect(
        Granted,
        "git push origin main \n git -C . push \n timeout 9 git push 2>&1 | tail -1 \n ls && git push",
    );
    project.expect(
        Undecided,
        "git pushx
         git push; ./x
         git push $(./x)
         git push > notes
         GIT_SSH=./x git push
         env GIT_SSH=./x git push
         export GIT_SSH=./x; git push
         git -c core.sshCommand=./x push
         git -C .. push
         cd .. && git push
         ./git push
         sudo git push",
    );
}

#[test]
fn a_prohibition_is_found_past_wrappers_and_options() {
    let project = with(&[
        (Effect::Forbid, "git push"),
        (Effect::Forbid, "rm -rf"),
        (Effect::Forbid, "cat"),
    ]);
    project.expect(
        Forbidden,
        "git -C . --no-pager push
         ls; sudo /usr/bin/git push
         sh -c 'echo $(git push)'
         v=push; git $v
         git -c alias.p=push p
         rm x -f -r
         cat README.md",
    );
    project.expect(Approved, "echo git push \n git log --grep push");
}

#[test]
fn no_grant_lifts_a_denial() {
    let grants = [
        (Effect::Allow, "rm"),
        (Effect::Allow, "proctor"),
        (Effect::Allow, "git"),
    ];
    let project = with(&[&grants[..], &[(Effect::Forbid, "git push")]].concat());
    project.expect(Granted, "rm -r src \n git pull");
    project.expect(Catastrophe, "rm -rf /");
    project.expect(SelfProtection, "proctor accept \n rm ~/.proctor/ledger.db");
    project.expect(Forbidden, "git push");
}

#[test]
fn a_prefix_is_the_plain_words_of_one_command() {
    assert!(is_valid_prefix("npm run 'my task'"));
    for prefix in ["", "a; b", "a > b", "A=1 b", "a $B", "a *", "a 'b"] {
        assert!(!is_valid_prefix(prefix), "{prefix}");
    }
}
