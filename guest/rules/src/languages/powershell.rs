//! PowerShell and `cmd`, read just well enough to find hazards and prohibited commands. Nothing here can approve.

use crate::judgement::HazardKind::{self, *};
use crate::patterns::List;

/// Cmdlets in lower case, with the arguments that make them harmful, if it takes any.
const CMDLETS: &[(HazardKind, List, List)] = &[
    (DestroysDisk, List("format-volume clear-disk initialize-disk remove-partition remove-virtualdisk"), List("")),
    (DestroysFiles, List("clear-recyclebin"), List("")),
    (DestroysResources, List("remove-az* remove-ad* remove-mg* remove-s3* remove-ec2* remove-rds* remove-vm* remove-mailbox remove-website remove-smbshare"), List("")),
    (DisruptsSystem, List("stop-computer restart-computer stop-service remove-service disable-netadapter stop-vm stop-az* uninstall-windowsfeature"), List("")),
    (WeakensSecurity, List("set-mppreference add-mppreference set-netfirewall* disable-netfirewallrule new-netfirewallrule disable-bitlocker clear-eventlog
        *-localuser add-localgroupmember set-acl enable-psremoting"), List("")),
    (WeakensSecurity, List("set-executionpolicy"), List("unrestricted bypass")),
    (Persists, List("register-scheduledtask new-service"), List("")),
    (Persists, List("set-item* new-item* remove-item*"), List("hklm:* hkcu:*")),
    (ReadsSecret, List("get-secret get-azkeyvaultsecret get-azaccesstoken get-storedcredential"), List("")),
    (ReadsSecret, List("get-childitem gci dir ls"), List("env: env:[*]*")),
    (Publishes, List("publish-module publish-script publish-azwebapp"), List("")),
];

/// Cmdlets and their aliases, with the POSIX command that does the same to its operands.
const EQUIVALENTS: &[(List, &str)] = &[
    (List("remove-item ri rm del erase rd rmdir"), "rm"),
    (List("get-content gc type"), "cat"),
    (List("get-childitem gci dir"), "ls"),
    (List("set-content clear-content out-file"), "tee"),
    (List("add-content"), "tee -a"),
    (List("copy-item copy cpi"), "cp"),
    (List("move-item move mi"), "mv"),
    (List("set-location sl chdir push-location"), "cd"),
    (List("stop-process spps"), "pkill"),
    (List("get-process gps"), "pgrep"),
    (List("invoke-webrequest invoke-restmethod iwr irm"), "curl"),
    (List("invoke-expression iex"), "sh"),
];

/// A script as the POSIX line that does much the same, and the hazards that have no such form.
pub(crate) fn translate(script: &str) -> (String, Vec<(HazardKind, String)>) {
    let (mut line, mut hazards) = (String::new(), Vec::new());
    for (is_piped, words) in commands(script) {
        let words = match words.as_slice() {
            [variable, sign, rest @ ..] if variable.starts_with('$') && sign == "=" => rest,
            [start, rest @ ..] if List("start-process . call").has(&start.to_lowercase()) => rest,
            words => words,
        };
        let lower: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
        let Some((name, arguments)) = lower.split_first() else {
            continue;
        };
        let has = |list: List| arguments.iter().any(|argument| list.has(argument));
        if name.starts_with(['$', '[', '-', '@', '#']) || has(List("-whatif")) {
            continue;
        }
        let harmful = CMDLETS
            .iter()
            .filter(|(_, names, with)| names.has(name) && (with.0.is_empty() || has(*with)));
        hazards.extend(harmful.map(|(kind, ..)| (*kind, words.join(" "))));
        line += if is_piped && !line.is_empty() {
            " | "
        } else {
            "\n"
        };
        let Some((_, program)) = EQUIVALENTS.iter().find(|(names, _)| names.has(name)) else {
            line += &words
                .iter()
                .map(|word| posix_word(word))
                .collect::<Vec<_>>()
                .join(" ");
            continue;
        };
        let is_switch = |word: &&String| word.starts_with('-') || List("/[A-Za-z]").has(word);
        let operands = words[1..]
            .iter()
            .filter(|word| !is_switch(word))
            .flat_map(|word| word.split(','));
        let mut operands: Vec<String> = operands
            .filter(|word| !word.is_empty())
            .map(posix_word)
            .collect();
        match *program {
            "rm" if operands.is_empty() => hazards.push((DestroysFiles, script.trim().to_owned())),
            "rm" if has(List("-r* -fr /s")) => operands.insert(0, "-rf".into()),
            "pkill" if operands.is_empty() => {
                line += "xargs kill";
                continue;
            }
            "tee" | "tee -a" => operands.truncate(1),
            _ => {}
        }
        line += &format!("{program} {}", operands.join(" "));
    }
    (line, hazards)
}

/// The words of each command, and whether a pipe feeds it.
fn commands(script: &str) -> Vec<(bool, Vec<String>)> {
    let mut commands = Vec::new();
    let (mut is_piped, mut words, mut word, mut quote) = (false, Vec::new(), String::new(), None);
    let script = script
        .replace("`\r\n", " ")
        .replace("`\n", " ")
        .replace("||", ";");
    for letter in script.chars().chain(['\n']) {
        match (quote, letter) {
            (_, '`') => {}
            (Some(open), _) if letter == open => quote = None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, ' ' | '\t' | '\r' | '\n' | ';' | '|' | '&' | '(' | ')' | '{' | '}') => {
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
                if !" \t\r".contains(letter) {
                    commands.push((is_piped, std::mem::take(&mut words)));
                    is_piped = letter == '|';
                }
            }
            _ => word.push(letter),
        }
    }
    // A quote that is never closed must not hide what follows it.
    if quote.is_some() {
        commands.extend(
            word.lines()
                .map(|line| (false, line.split_whitespace().map(str::to_owned).collect())),
        );
    }
    commands
}

/// One word, quoted, with a Windows path written as a POSIX one: `C:\` is `/`, and `$env:USERPROFILE` is `~`.
fn posix_word(word: &str) -> String {
    if List("> >> 2>").has(word) {
        return format!("{word} ");
    }
    let word = word.replace('\\', "/");
    let (first, rest) = word.split_at(word.find('/').unwrap_or(word.len()));
    let (start, rest) = match first.to_lowercase().as_str() {
        "~" | "$home" | "$env:userprofile" | "$env:home" | "%userprofile%" => ("\"$HOME\"", rest),
        "$env:temp" | "$env:tmp" | "%temp%" => ("/tmp", rest),
        drive if List("[a-z]:").has(drive) && !rest.is_empty() => ("", rest),
        _ => ("", word.as_str()),
    };
    format!(
        "{start}'{}'",
        rest.replace('\'', r"'\''").replace('*', "'*'")
    )
}
