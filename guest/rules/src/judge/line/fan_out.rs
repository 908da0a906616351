//! Commands that are run on many items: by `xargs`, `parallel` and `find -exec`.

use proctor_shell::{Inner, Part, Word, Wrapper, peel, program_name};

use super::call::Call;
use super::state::{Value, unknown_part};
use super::walk::Evaluation;
use crate::judge::Judge;
use crate::patterns::List;
use crate::table::program_key;
use crate::table::{Class, Invocation, Role};

/// Markers replaced in one word.
const MAX_MARKERS: usize = 16;
/// Options of `xargs` that only change how its input is cut into batches.
const BATCHING: List = List("-0 -r -n -P --null --no-run-if-empty --max-args --max-procs");

impl Judge<'_> {
    /// `xargs` and `parallel` run their command with words from their input.
    pub(super) fn fan_out(&mut self, wrapper: &Wrapper, call: Call) -> Evaluation {
        let mut pieces = call
            .words
            .splitn(2, |word| word.literal_start().starts_with(":::"));
        let (template, listed) = (pieces.next().unwrap_or_default(), pieces.next());
        let chosen = wrapper
            .options
            .iter()
            .find(|(option, _)| List("-I -J").has(option));
        let marker = chosen.map_or("{}".into(), |(_, value)| value.to_string());
        let has_marker = template
            .iter()
            .any(|word| word.to_string().contains(&marker));
        let items: Vec<Word> = match (listed, call.input.word.literal()) {
            (Some(listed), _) => listed.to_vec(),
            (_, Some(text)) if has_marker => text.lines().map(Word::from).collect(),
            (_, Some(text)) => text.split_whitespace().map(Word::from).collect(),
            _ => Vec::new(),
        };
        let mut taint = call.taint;
        taint |= call.input.taint;
        let mut output = Value::unknown(taint);
        // Where the input is cut into items is a guess, so an unknown one is tried too.
        for item in items.into_iter().chain([unknown_part(false).into()]) {
            let mut words = substituted(template, &marker, &item);
            words.extend((!has_marker).then_some(item));
            let call = Call {
                words: &words,
                input: &Value::default(),
                taint,
                ..call
            };
            // `parallel` gives its command to a shell.
            let outcome = if wrapper.name == "parallel" && words[0].literal_start().contains(' ') {
                self.inner_shell(&Word::join(&words), &[], call)
            } else {
                self.call(call)
            };
            output.taint |= outcome.output.taint;
            if !self.spend(0) {
                break;
            }
        }
        Evaluation::new(call.state.clone(), output)
    }

    /// Judges `xargs` if it only reads files that `find` has listed.
    pub(super) fn xargs_reads(&mut self, wrapper: &Wrapper, call: Call) -> Option<Value> {
        let Inner::Command(command) = &wrapper.inner else {
            return None;
        };
        let paths = call.input.paths.as_ref()?;
        let is_batching =
            |(option, value): &(String, Word)| BATCHING.has(option) && value.literal().is_some();
        let stays_whole = |path: &String| {
            !path.contains(|letter: char| letter.is_whitespace() || "'\"\\".contains(letter))
        };
        let is_plain = program_name(&call.words[0]) == Some("xargs")
            && wrapper.options.iter().all(is_batching);
        if !is_plain || !paths.iter().all(stays_whole) {
            return None;
        }
        let output = self.reads_each(command, paths, call)?;
        // With no input, GNU xargs runs the command as it stands.
        self.call(Call {
            words: command,
            input: &Value::default(),
            ..call
        });
        Some(output)
    }

    /// Judges a command that is given any of `paths` at its end, if it does nothing but read them.
    pub(super) fn reads_each(
        &mut self,
        command: &[Word],
        paths: &[String],
        call: Call,
    ) -> Option<Value> {
        let with = |paths: &[String]| -> Vec<Word> {
            command
                .iter()
                .cloned()
                .chain(paths.iter().map(|path| path.as_str().into()))
                .collect()
        };
        let invocation = Invocation::new(
            &program_key(command.first()?),
            &with(&["./any".into()])[1..],
        );
        let last = invocation
            .arguments
            .values
            .last()
            .filter(|last| last.word.literal() == Some("./any"))?;
        let only_reads = invocation.class() == Some(Class::Read)
            && matches!(last.role, Role::List | Role::Read | Role::Search);
        if !only_reads || !last.is_operand || !last.may_spread || peel(command).is_some() {
            return None;
        }
        self.call(Call {
            words: &with(&["/dev/null".into()]),
            input: &Value::default(),
            ..call
        });
        // A secret that may be among them stops an approval. It is no hazard, as the line does not aim at it.
        let mode = self.found.mode;
        self.found.mode.unlikely = true;
        let output = self
            .call(Call {
                words: &with(paths),
                input: &Value::default(),
                ..call
            })
            .output;
        self.found.mode = mode;
        Some(Value::unknown(output.taint))
    }
}

/// The words with every `marker` in them replaced.
pub(super) fn substituted(words: &[Word], marker: &str, replacement: &Word) -> Vec<Word> {
    let replace = |part: &Part| match part {
        Part::Literal(text)
            if !marker.is_empty() && text.matches(marker).count() <= MAX_MARKERS =>
        {
            let pieces = text
                .split(marker)
                .map(|piece| vec![Part::Literal(piece.to_owned())]);
            pieces
                .collect::<Vec<_>>()
                .join(replacement.parts.as_slice())
        }
        other => vec![other.clone()],
    };
    words
        .iter()
        .map(|word| word.parts.iter().flat_map(replace).collect())
        .collect()
}
