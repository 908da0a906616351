//! Scripts of sed, awk and jq, which can be proven to do nothing but filter text.

use super::sed;
use crate::patterns::{List, identifiers};
use crate::table::Role;

const AWK_REACHES_OUT: List = List("system getline ENVIRON ARGV SYMTAB extension @");
const JQ_REACHES_OUT: List = List("env ENV import include modulemeta get_search_list");

/// Whether the script only reads its input and prints.
pub(crate) fn only_filters(language: Role, script: &str) -> bool {
    match language {
        Role::Sed => sed::first_other_command(script).is_none(),
        Role::Awk => {
            // Only what follows a `print` can be a redirection.
            let after_print = script
                .split_once("print")
                .map_or("", |(_, rest)| rest)
                .replace("||", "");
            !AWK_REACHES_OUT.occurs_in(script)
                && !script.contains("\\\n")
                && !after_print.contains(['>', '|'])
        }
        _ => {
            let is_field =
                |start: usize| script[..start].ends_with('.') && !script[..start].ends_with("..");
            let is_used = |name: &str| {
                script
                    .match_indices(name)
                    .any(|(start, _)| !is_field(start))
            };
            !identifiers(script).any(|name| JQ_REACHES_OUT.has(name) && is_used(name))
        }
    }
}

/// Whether the script visibly starts a program.
pub(crate) fn starts_programs(language: Role, script: &str) -> bool {
    let packed: String = script.split_whitespace().collect();
    match language {
        Role::Sed => sed::first_other_command(script) == Some('e'),
        Role::Awk => [
            "system(",
            "|getline",
            "|&getline",
            "|\"sh",
            "|\"bash",
            "|\"/",
        ]
        .iter()
        .any(|sign| packed.contains(sign)),
        _ => false,
    }
}
