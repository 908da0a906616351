use crate::Project;

const LIST_FILES: &str = "git ls-files -z --cached --others --exclude-standard";

fn listed_by_git(project: &Project) -> Vec<String> {
    let mut paths: Vec<_> = project
        .shell(LIST_FILES)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect();
    paths.sort();
    paths
}

#[test]
fn random_trees_count_the_files_that_git_lists() {
    let folders = ["", "a/", "a/b/", "a.b/", "build/", "a/build/", "说 明/"];
    let files = ["x.log", "keep.log", "a.txt", "b-c", "#n", "Z"];
    let patterns = [
        "*.log",
        "!keep.log",
        "build/",
        "/build",
        "!build/",
        "a/b",
        "**/b/*",
        "/*",
        "!*/",
        "*",
        "!a.txt",
        "\\#n",
        "[A-Z]",
        "a/**",
    ];
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = Project::git("");
        let mut ignore_file = |name: String| {
            let lines: Vec<_> = (0..random.usize(..4))
                .map(|_| random.choice(patterns).unwrap())
                .collect();
            project.write(&name, lines.join(if seed % 2 == 0 { "\n" } else { "\r\n" }));
        };
        folders
            .iter()
            .for_each(|folder| ignore_file(format!("{folder}.gitignore")));
        ignore_file(".git/info/exclude".to_owned());
        let paths: Vec<_> = folders
            .iter()
            .flat_map(|folder| files.map(|file| format!("{folder}{file}")))
            .collect();
        paths.iter().for_each(|path| project.write(path, path));
        let tracked: Vec<_> = paths
            .iter()
            .filter(|_| random.u8(..8) == 0)
            .map(|path| format!("'{path}'"))
            .collect();
        project.shell(&format!("git add -f -- {}", tracked.join(" ")));

        assert_eq!(project.counted(), listed_by_git(&project), "seed {seed}");
    }
}

#[test]
fn a_tracked_file_counts_though_ignored_in_every_form_of_index() {
    for (format, rewrite) in [
        ("sha1", "git update-index --index-version 2"),
        ("sha1", "git add -fN out/later"),
        ("sha1", "git update-index --index-version 4"),
        (
            "sha1",
            "git update-index --split-index; git add -f out/later",
        ),
        ("sha1", "git update-index --untracked-cache; git status"),
        ("sha256", "true"),
        ("sha256", "git update-index --index-version 4"),
    ] {
        let project = Project::default();
        let long = "n".repeat(200);
        project.shell(&format!(
            "git init -q --object-format={format}; echo out/ > .gitignore; mkdir -p out/{long}
            touch out/{long}/kept out/z out/later out/junk; git add -f out/{long} out/z; git commit -qm one; {rewrite}"
        ));
        assert_eq!(
            project.counted(),
            listed_by_git(&project),
            "{format} {rewrite}"
        );
        assert!(project.counted().contains(&"out/z".to_owned()));
    }
}

#[test]
fn a_linked_worktree_has_its_own_index_and_the_shared_excludes() {
    let mut project = Project::git(
        "echo '*.gen' > .git/info/exclude; touch kept.gen; git add -f kept.gen; git commit -qm one
        git worktree add -q ../linked; touch ../linked/junk.gen ../linked/new",
    );
    let linked = format!("{}/linked", project.context.home);
    project.0.workspace.roots = vec![linked.clone().into(), project.path(".git")];
    project.0.context.root = Some(linked.into());
    assert_eq!(project.counted(), ["kept.gen", "new"]);
}

#[test]
fn a_submodule_and_a_nested_repository_count_by_their_own_rules() {
    let project = Project::git(
        "git init -q ../lib; (cd ../lib; echo '*.o' > .gitignore; touch kept.o; git add -f .; git commit -qm one)
        git -c protocol.file.allow=always submodule -q add ../lib vendor/lib; touch vendor/lib/junk.o
        printf 'vendor/\\n*.txt\\n' > .gitignore; touch vendor/junk
        git init -q nested; touch nested/notes.txt outer.txt",
    );
    let inner = [
        "nested/notes.txt",
        "vendor/lib/.gitignore",
        "vendor/lib/kept.o",
    ];
    assert_eq!(
        project.counted(),
        [&[".gitignore", ".gitmodules"], &inner[..]].concat()
    );
}

#[test]
fn a_folder_without_git_leaves_out_the_usual_products() {
    let project = Project::default();
    project
        .shell("mkdir -p node_modules target src/target src/__pycache__; touch node_modules/a target/b src/target/c");
    project.shell("touch src/__pycache__/d e.tmp");
    project.write(".gitignore", "\u{feff}*.tmp\r\n");
    assert_eq!(project.counted(), [".gitignore", "src/target/c"]);
}
