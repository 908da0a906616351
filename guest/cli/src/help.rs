//! `proctor --help`, with the subcommands grouped by job. clap itself prints one list.

use clap::Command;

/// Every subcommand that a person calls. Those that only a client calls are hidden.
const GROUPS: [(&str, &str); 6] = [
    (
        "Set up",
        "install uninstall autonomy config doctor completions",
    ),
    ("See what happened", "status report log audit cost"),
    (
        "Give or refuse consent",
        "approve allow ask forbid rules review",
    ),
    (
        "Say what done means",
        "new criterion list import export-contract delete",
    ),
    (
        "Check and judge the work",
        "verify run trust auto-run rebaseline accept reject revise abandon",
    ),
    ("Share", "export exports redact"),
];

pub(crate) fn grouped(command: Command) -> Command {
    let heading = command.get_styles().get_header();
    let literal = command.get_styles().get_literal();
    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    for (title, names) in GROUPS {
        template += &format!("{heading}{title}:{heading:#}\n");
        for subcommand in names
            .split(' ')
            .filter_map(|name| command.find_subcommand(name))
        {
            let name = subcommand.get_name();
            let about = subcommand.get_about().cloned().unwrap_or_default();
            template += &format!("  {literal}{name:<16}{literal:#} {about}\n");
        }
        template += "\n";
    }
    template += &format!("{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use crate::Cli;

    #[test]
    fn help_lists_each_subcommand_for_people_once() {
        let help = Cli::from_arguments(&["--help".into()])
            .unwrap_err()
            .to_string();
        for subcommand in Cli::command().get_subcommands() {
            let name = subcommand.get_name();
            let listed = help.matches(&format!("\n  {name} ")).count();
            assert_eq!(listed, usize::from(!subcommand.is_hide_set()), "{name}");
        }
        assert!(!help.contains("\n  hook "));
    }
}
