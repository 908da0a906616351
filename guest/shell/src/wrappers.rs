//! Programs whose job is to run another command.

use crate::{Assignment, Word};

/// One wrapper, taken off the front of a command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wrapper {
    /// The wrapper's program.
    pub name: &'static str,
    /// Whether the inner command runs once, here, as this user and just as written, and its status is the wrapper's.
    /// False for `sudo`, `xargs` and the like, for an unknown option, and for a wrapper outside the system's folders.
    pub transparent: bool,
    /// What it adds to the environment.
    pub assignments: Vec<Assignment>,
    /// The folder that it changes to first.
    pub folder: Option<Word>,
    /// Its own options as written, each with its value or an empty word.
    pub options: Vec<(String, Word)>,
    /// What it runs.
    pub inner: Inner,
}

/// What a wrapper runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Inner {
    /// A program and its arguments, which may be another wrapper.
    Command(Vec<Word>),
    /// Text for a new shell. Its `-e` and `-o pipefail` are among the wrapper's options.
    Script {
        /// To be given to [`parse`](crate::parse), if it is literal.
        text: Word,
        /// `$0`, `$1` and so on.
        arguments: Vec<Word>,
    },
}

/// How a wrapper's command line is laid out. Options are lists of names, parted by spaces.
#[derive(Clone, Copy)]
struct Syntax {
    names: &'static str,
    transparent: bool,
    /// Options without a value that leave it transparent.
    flags: &'static str,
    /// Options with a value that leave it transparent.
    values: &'static str,
    /// Other options with a value.
    other_values: &'static str,
    /// The option whose value is the folder.
    folder: &'static str,
    /// The option whose value is a script.
    script: &'static str,
    /// Options with which it runs nothing.
    inert: &'static str,
    /// Operands before the command.
    operands: usize,
    takes_assignments: bool,
    /// Whether it joins the command's words and gives them to a shell.
    joins: bool,
}

const fn opaque(names: &'static str, other_values: &'static str) -> Syntax {
    Syntax {
        transparent: false,
        other_values,
        ..transparent(names, "", "")
    }
}

const fn transparent(names: &'static str, flags: &'static str, values: &'static str) -> Syntax {
    let (other_values, folder, script, inert) = ("", "", "", "");
    let (transparent, operands, takes_assignments, joins) = (true, 0, false, false);
    Syntax {
        names,
        transparent,
        flags,
        values,
        other_values,
        folder,
        script,
        inert,
        operands,
        takes_assignments,
        joins,
    }
}

const SHELLS: Syntax = Syntax {
    other_values: "-O +O --rcfile --init-file",
    ..transparent(
        "sh bash zsh dash ash ksh mksh",
        "-c -e -u -l -x --login --norc --noprofile",
        "-o",
    )
};

const WRAPPERS: &[Syntax] = &[
    SHELLS,
    Syntax {
        other_values: "-u --unset -P -a --argv0",
        folder: "-C --chdir",
        script: "-S --split-string",
        takes_assignments: true,
        ..transparent("env", "", "")
    },
    Syntax {
        operands: 1,
        ..transparent(
            "timeout gtimeout",
            "--foreground --preserve-status -v --verbose",
            "-s --signal -k --kill-after",
        )
    },
    Syntax {
        other_values: "-o --output",
        ..transparent("time", "-p -v -l --verbose --portability", "-f --format")
    },
    Syntax {
        inert: "-v -V",
        ..transparent("command", "", "")
    },
    Syntax {
        other_values: "-a",
        ..transparent("exec", "", "")
    },
    transparent("nice", "", "-n --adjustment"),
    transparent("ionice", "-t", "-c -n --class --classdata"),
    transparent("stdbuf", "", "-i -o -e --input --output --error"),
    Syntax {
        folder: "-D --chdir",
        takes_assignments: true,
        ..opaque(
            "sudo doas pkexec run0",
            "-u -g -h -p -r -t -C -R -T -U --user --group --host --prompt --role --type",
        )
    },
    Syntax {
        script: "-c --command",
        operands: 1,
        ..opaque("su runuser sg", "-s -g -G -u --shell")
    },
    Syntax {
        script: "-c --command",
        operands: 1,
        ..opaque("flock", "-w -E --timeout")
    },
    Syntax {
        script: "-c --command",
        operands: 1,
        ..opaque("script", "-t -T -O")
    },
    Syntax {
        script: "-c --command",
        operands: 1,
        ..opaque("fish csh tcsh", "")
    },
    Syntax {
        joins: true,
        ..opaque("watch", "-n --interval")
    },
    Syntax {
        operands: 1,
        ..opaque(
            "chroot taskset chrt faketime setarch",
            "--userspec --groups",
        )
    },
    opaque(
        "builtin nohup setsid busybox toybox caffeinate unbuffer chronic noglob nocorrect fakeroot",
        "",
    ),
    opaque(
        "firejail proxychains proxychains4 torsocks valgrind prlimit setpriv eatmydata cross-env",
        "",
    ),
    opaque("strace ltrace dtruss", "-o -e -p -s -u -E -P -a -b -I"),
    opaque(
        "unshare nsenter",
        "-t -S -G -R --target --setuid --setgid --root",
    ),
    opaque(
        "systemd-run",
        "-u -p -E -M --unit --property --setenv --description --slice --uid --gid --machine",
    ),
    opaque("xvfb-run", "-n -s -f -e --server-args"),
    opaque(
        "xargs",
        "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args --max-procs --max-chars --process-slot-var",
    ),
    opaque(
        "parallel",
        "-j -n -N -a -I -S -d --jobs --sshlogin --joblog --results --delay --timeout --colsep",
    ),
];

const SYSTEM_FOLDERS: &str = "/bin /usr/bin /usr/local/bin /sbin /usr/sbin /opt/homebrew/bin";

/// The program that a word names, if it is a bare name or lies in one of the system's folders.
pub fn program_name(word: &Word) -> Option<&str> {
    let text = word.literal()?;
    text.rsplit_once('/').map_or(Some(text), |(folder, name)| {
        lists(SYSTEM_FOLDERS, folder).then_some(name)
    })
}

/// Takes one wrapper off a command. `None` if it is no wrapper, or has no command to run.
pub fn peel(words: &[Word]) -> Option<Wrapper> {
    let (program, mut rest) = words.split_first()?;
    let file = program.literal()?.rsplit('/').next()?;
    let (syntax, name) = WRAPPERS.iter().find_map(|syntax| {
        Some((
            syntax,
            syntax
                .names
                .split_ascii_whitespace()
                .find(|name| name.eq_ignore_ascii_case(file))?,
        ))
    })?;
    let mut transparent = syntax.transparent && program_name(program) == Some(name);
    let mut options = syntax.take_options(&mut rest);
    for _ in 0..syntax.operands {
        let Some((operand, after)) = rest.split_first() else {
            break;
        };
        transparent &= operand.literal().is_some();
        rest = after;
        if !syntax.script.is_empty() {
            options.extend(syntax.take_options(&mut rest));
        }
    }
    let value_of = |names| {
        options
            .iter()
            .rfind(|(option, _)| lists(names, option))
            .map(|(_, value)| value.clone())
    };
    if value_of(syntax.inert).is_some() {
        return None;
    }
    transparent &= options
        .iter()
        .all(|(option, value)| syntax.keeps_transparent(option, value));
    transparent &= options
        .iter()
        .filter(|(option, _)| lists(syntax.folder, option))
        .count()
        <= 1;
    let assignments: Vec<_> = rest
        .iter()
        .take_while(|_| syntax.takes_assignments)
        .map_while(Word::as_assignment)
        .collect();
    rest = &rest[assignments.len()..];
    let inner = if syntax.names == SHELLS.names {
        value_of("-c")?;
        let (text, arguments) = rest.split_first()?;
        Inner::Script {
            text: text.clone(),
            arguments: arguments.to_vec(),
        }
    } else if let Some(script) = value_of(syntax.script) {
        Inner::Script {
            text: Word::join(&[&[script], rest].concat()),
            arguments: Vec::new(),
        }
    } else if rest.is_empty() {
        return None;
    } else if syntax.joins && rest.len() == 1 {
        Inner::Script {
            text: rest[0].clone(),
            arguments: Vec::new(),
        }
    } else {
        Inner::Command(rest.to_vec())
    };
    Some(Wrapper {
        name,
        transparent,
        assignments,
        folder: value_of(syntax.folder),
        options,
        inner,
    })
}

impl Syntax {
    fn takes_value(&self, option: &str) -> bool {
        [self.values, self.other_values, self.folder, self.script]
            .iter()
            .any(|names| lists(names, option))
    }

    fn keeps_transparent(&self, option: &str, value: &Word) -> bool {
        let known = [self.flags, self.values, self.folder]
            .iter()
            .any(|names| lists(names, option));
        let harmless = |value| {
            self.names != SHELLS.names || option != "-o" || lists("pipefail errexit nounset", value)
        };
        known && value.literal().is_some_and(harmless)
    }

    fn take_options(&self, rest: &mut &[Word]) -> Vec<(String, Word)> {
        let mut options = Vec::new();
        while let Some(word) = rest
            .first()
            .filter(|word| word.literal_start().starts_with(['-', '+']))
        {
            *rest = &rest[1..];
            let text = word.literal_start();
            let mut next = || rest.split_off_first().cloned().unwrap_or_default();
            if word.literal() == Some("--") {
                break;
            } else if text.starts_with("--")
                && let Some((name, _)) = text.split_once('=')
            {
                options.push((name.to_owned(), word.skip(name.len() + 1)));
            } else if text.starts_with("--") || text == "-" {
                options.push((
                    word.to_string(),
                    if self.takes_value(text) {
                        next()
                    } else {
                        word.skip(text.len())
                    },
                ));
            } else {
                for (index, letter) in text.char_indices().skip(1) {
                    let name = format!("{}{letter}", &text[..1]);
                    let end = index + letter.len_utf8();
                    if !self.takes_value(&name) {
                        options.push((
                            name,
                            if end == text.len() {
                                word.skip(end)
                            } else {
                                Word::default()
                            },
                        ));
                    } else if self.names == SHELLS.names {
                        // A shell takes the value from the next word, and goes on with this one's letters.
                        options.push((name, next()));
                    } else {
                        let attached = word.skip(end);
                        options.push((
                            name,
                            if attached.parts.is_empty() {
                                next()
                            } else {
                                attached
                            },
                        ));
                        break;
                    }
                }
            }
        }
        options
    }
}

/// Whether `name` is among `names`, which are parted by spaces.
fn lists(names: &str, name: &str) -> bool {
    !name.is_empty() && names.split(' ').any(|listed| listed == name)
}
