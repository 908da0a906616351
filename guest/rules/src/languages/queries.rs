//! Statements that destroy data, in SQL, GraphQL and the usual database libraries.

use crate::patterns::List;

const DROPPED: List = List(
    "table database schema keyspace column owned user role view materialized index extension type tablespace collection",
);
/// What may follow a table's name. Prose, such as "delete from the list", goes on otherwise.
const AFTER_TABLE: List = List("; , \" ' ` ) where using returning cascade restart limit order");
/// In lower case and without spaces.
const CALLS: List = List(
    ".dropdatabase( .dropcollection( ].drop() ).drop() .deletemany({}) .deletemany() .updatemany({}, .delete_many({}) .remove({}) detachdelete .drop_all(
     .delete_all .destroy_all .objects.all().delete( ::truncate( )->truncate( ::query()->delete( schema::drop
     .flushall( .flushdb( sync({force:true dropschema( ensuredeleted( 'migrate:fresh \"migrate:fresh 'db:wipe \"db:wipe",
);

/// Whether text holds such a statement.
pub(crate) fn destroys_data(text: &str) -> bool {
    let text = text.to_lowercase();
    let packed: String = text.split_whitespace().collect();
    let is_mongo = packed.contains("db.")
        && List(".drop( .deletemany( .remove(").occurs_in(&packed)
        && text.trim_start().starts_with("db.");
    let is_mutation = packed.split_once("mutation").is_some_and(|(_, rest)| {
        let field = rest
            .split_once('{')
            .and_then(|(_, fields)| fields.split(['(', '{']).next());
        field.is_some_and(|field| field.len() < 60 && List("delete destroy purge").occurs_in(field))
    });
    is_mongo || is_mutation || CALLS.occurs_in(&packed) || destroys_rows(&text)
}

fn destroys_rows(sql: &str) -> bool {
    let tokens = tokens(sql);
    let ends_name = |rest: &[&str]| match rest {
        [] => false,
        [_] | ["\"" | "`" | "$", ..] => true,
        [_, next, ..] => AFTER_TABLE.has(next),
    };
    (0..tokens.len()).any(|start| match &tokens[start..] {
        ["drop", what, _, ..] => DROPPED.has(what),
        ["truncate", "table", ..] => true,
        ["truncate", rest @ ..]
            if start == 0 || AFTER_TABLE.has(tokens[start - 1]) || tokens[start - 1] == "=" =>
        {
            rest.first()
                .is_some_and(|name| name.starts_with(char::is_alphabetic))
                && ends_name(rest)
        }
        ["alter", "table", _, "drop" | "delete", what, ..] => {
            !List("constraint index default").has(what)
        }
        ["delete", "from", rest @ ..] => ends_name(rest),
        ["update", _, "set", rest @ ..] | ["update", "\"" | "`", _, _, "set", rest @ ..] => {
            let statement = rest
                .iter()
                .take(MAX_STATEMENT_TOKENS)
                .take_while(|token| **token != ";");
            statement.clone().any(|token| *token == "=")
                && !statement.into_iter().any(|token| *token == "where")
        }
        _ => false,
    })
}

/// How far a `WHERE` is looked for.
const MAX_STATEMENT_TOKENS: usize = 400;

/// Names, with their dots, and each other character by itself.
fn tokens(sql: &str) -> Vec<&str> {
    let is_mark = |letter: char| !letter.is_alphanumeric() && !"_.".contains(letter);
    let pieces = sql.split_inclusive(is_mark).flat_map(|piece| {
        let name = piece.trim_end_matches(is_mark);
        [
            name,
            piece[name.len()..].trim_matches([' ', '\t', '\n', '\r', '\\']),
        ]
    });
    pieces.filter(|token| !token.is_empty()).collect()
}
