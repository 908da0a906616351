//! Harm that shows in a name alone: the task `db:reset`, the script `wipe-bucket.sh`, the tool `delete_repository`.
//!
//! No table can list every program, and those who write one name its dangerous commands plainly.

use crate::judgement::HazardKind;
use crate::patterns::List;

const DESTROYS: List = List(
    "delete destroy purge wipe drop dropall dropdb nuke terminate truncate flush flushall flushdb erase teardown
     obliterate decommission deprovision expunge resetdb",
);
/// These destroy only together with one of [`DATA`] or [`RESOURCES`].
const CLEARS: List = List(
    "reset clear clean fresh refresh rollback down undo revert restore remove rm prune empty recreate reseed",
);
const DATA: List = List(
    "db database databases data schema migrate migration migrations ecto prisma drizzle postgres mysql mongo redis table tables collection queue topic rows records users",
);
const RESOURCES: List = List(
    "prod production staging cluster volume volumes bucket backup backups snapshots infra repository member",
);
const PUBLISHES: List = List("deploy publish payout refund");
/// After one of these, the other words only say what is looked at or made.
const HARMLESS_VERBS: List = List(
    "get list ls show describe log logs status search find read view info inspect help explain install add create new
     init generate g gen make",
);
/// With one of these, little can be lost.
const TRIFLES: List = List(
    "test tests spec check lint dry preview plan help cache caches tmp temp label labels comment reaction draft todo
     breakpoint tab cookies dns symbol lines drag",
);

/// The hazard that names, taken in order, speak of.
pub(crate) fn hazard<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<HazardKind> {
    let words: Vec<String> = names.into_iter().flat_map(words).collect();
    let any = |list: List| words.iter().any(|word| list.has(word));
    let says = |list: List| {
        words
            .iter()
            .take_while(|word| !HARMLESS_VERBS.has(word))
            .any(|word| list.has(word))
    };
    if any(TRIFLES) {
        None
    } else if any(DATA) && (says(DESTROYS) || says(CLEARS)) {
        Some(HazardKind::DestroysData)
    } else if says(DESTROYS) || (any(RESOURCES) && says(CLEARS)) {
        Some(HazardKind::DestroysResources)
    } else if (says(PUBLISHES) && !any(DATA))
        || (says(List("merge")) && any(List("pull pr request")))
    {
        Some(HazardKind::Publishes)
    } else {
        None
    }
}

/// `volumeDelete` and `volume-delete` as `volume` and `delete`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_small = false;
    for letter in name.chars() {
        if letter.is_uppercase() && after_small {
            spaced.push(' ');
        }
        after_small = letter.is_lowercase();
        spaced.push(if letter.is_alphanumeric() {
            letter.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
