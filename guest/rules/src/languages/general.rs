//! Signs of danger in Python, JavaScript, Perl, Ruby and the like. They name hazards, and prove nothing.

use proctor_shell::unescape;

use super::queries;
use crate::judgement::HazardKind::{self, *};
use crate::patterns::List;

/// All signs are in lower case and without spaces, as is the code that they are sought in.
const STARTS_PROGRAMS: List = List(
    "system( system\" system' popen subprocess child_process exec( execsync execfile execv execl spawn qx %x passthru deno.command os.execute doshellscript",
);
const NETWORK: List = List(
    "urlopen urllib requests. httpx http.client fetch( http.get https.get .request( socket lwp:: net::http open-uri file_get_contents downloadstring fsockopen axios (iwr (irm (invoke-webrequest (invoke-restmethod",
);
const EVALUATES: List =
    List("exec( eval( eval$ newfunction( runinthiscontext iex( invoke-expression");
const DECODES: List = List(
    "b64decode atob( base64 fromhex unhexlify fromcharcode decompress( marshal.loads codecs.decode pack(",
);
const CHANGES_FILES: List = List(
    "write dump( unlink remove rename replace( rmsync rmtree truncate chmod copy 'w' \"w\" 'a' \"a\"",
);

/// A hazard applies where the code has a sign from each list.
const HAZARDS: &[(HazardKind, &[List])] = &[
    (
        DestroysFiles,
        &[List(
            "rmtree rm_rf rm_r( remove_tree remove_dir removesync rimraf removeall( emptydirsync directory]::delete",
        )],
    ),
    (
        DestroysFiles,
        &[
            List("rmsync( rmdirsync( .rm( .rmdir( deno.remove remove-item"),
            List("recurs"),
        ],
    ),
    (
        DestroysFiles,
        &[
            List("os.remove unlink"),
            List("glob os.walk listdir iterdir readdir expanduser home("),
        ],
    ),
    (
        DestroysData,
        &[
            List(
                "requests.delete( httpx.delete( axios.delete( session.delete( client.delete( method:'delete' method:\"delete\" method='delete' method=\"delete\" request('delete' request(\"delete\"",
            ),
            NETWORK,
        ],
    ),
    (
        DestroysResources,
        &[
            List(".delete_ .delete( .terminate deletebucket deleteobject"),
            List(
                "boto3 aws-sdk google.cloud azure. kubernetes firebase-admin firebase_admin octokit stripe",
            ),
        ],
    ),
    (
        ReadsSecret,
        &[List(
            "print(os.environ) print(dict(os.environ)) log(process.env) stringify(process.env",
        )],
    ),
    (RunsDownload, &[EVALUATES, NETWORK]),
    (RunsComputed, &[EVALUATES, DECODES]),
    (
        SendsFiles,
        &[
            List("socket fsockopen net.connect"),
            List("dup2 /bin/sh /bin/bash pty.spawn"),
        ],
    ),
    (
        SendsSecret,
        &[
            List("(os.environ) =os.environ) (process.env) (%env)"),
            NETWORK,
        ],
    ),
];

/// What can be seen in a piece of code.
pub(crate) struct Survey {
    /// Each with the sign that showed it.
    pub(crate) hazards: Vec<(HazardKind, &'static str)>,
    /// Whether it has a database statement that destroys data.
    pub(crate) has_query: bool,
    /// The string literals.
    pub(crate) strings: Vec<String>,
    pub(crate) starts_programs: bool,
    pub(crate) uses_network: bool,
    pub(crate) changes_files: bool,
}

pub(crate) fn survey(code: &str) -> Survey {
    let code = &*without_text_to_write(code);
    let packed: String = code.to_lowercase().split_whitespace().collect();
    let shown = |(kind, signs): &(HazardKind, &[List])| {
        let sign = signs[0].items().find(|sign| packed.contains(sign))?;
        signs[1..]
            .iter()
            .all(|others| others.occurs_in(&packed))
            .then_some((*kind, sign))
    };
    Survey {
        hazards: HAZARDS.iter().filter_map(shown).collect(),
        has_query: queries::destroys_data(code),
        strings: strings(code),
        starts_programs: STARTS_PROGRAMS.occurs_in(&packed)
            || (code.contains('`') && !code.contains('\n')),
        uses_network: NETWORK.occurs_in(&packed),
        changes_files: CHANGES_FILES.occurs_in(&packed),
    }
}

/// Agents edit files with Python scripts that hold the new source in triple quotes. That text is written, and not run.
fn without_text_to_write(code: &str) -> std::borrow::Cow<'_, str> {
    let outside = |code: &str, quotes| code.split(quotes).step_by(2).collect::<String>();
    let own = outside(&outside(code, "\"\"\""), "'''");
    let only_edits = List(".write( .write_text(").occurs_in(&own)
        && !List("exec eval( subprocess system(").occurs_in(&own);
    if only_edits { own.into() } else { code.into() }
}

/// Quoted text that ends on the line where it starts.
fn strings(code: &str) -> Vec<String> {
    let mut found = Vec::new();
    for line in code.lines() {
        let mut open: Option<(char, usize)> = None;
        let mut letters = line.char_indices();
        while let Some((index, letter)) = letters.next() {
            match open {
                _ if letter == '\\' => drop(letters.next()),
                Some((quote, start)) if letter == quote => {
                    found.push(unescape(&line[start..index]));
                    open = None;
                }
                None if "\"'`".contains(letter) => open = Some((letter, index + 1)),
                _ => {}
            }
        }
    }
    found
}
