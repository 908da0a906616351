use proctor_base::{Exit, Reply};
use proctor_testkit::{Machine, TypedByHuman};

/// A file that can be imported is written again without loss, and can be judged.
pub(crate) fn check(input: &[u8]) {
    let machine = Machine::default();
    let run = |words: &[&str]| {
        let words = Vec::from_iter(words.iter().map(|word| word.to_string()));
        let reply = proctor_app::commands::run_subcommand(
            machine.job("verb"),
            &TypedByHuman(&machine),
            &words,
        );
        reply.ok().filter(|reply| reply.exit != Exit::Error)
    };
    let round_trip = |file: &[u8]| {
        machine.write("../contract.json", file);
        run(&["import", "../contract.json"])?;
        machine.clock.advance(1);
        Some(run(&["export-contract"]).unwrap().stdout)
    };
    let Some(written) = round_trip(input) else {
        return;
    };
    let Reply { stdout, .. } = run(&["status"]).unwrap();
    assert!(
        !stdout.contains("\x1b[2J") && !stdout.contains(['\u{202e}', '\r', '\x07']),
        "{stdout:?}"
    );
    assert_eq!(round_trip(written.as_bytes()), Some(written));
}
