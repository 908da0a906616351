//! No modules import each other in a circle, apart from a parent and its own children.
//!
//! A name counts for the module that defines it, past any re-export. A folder counts as one module
//! among its siblings, so `a/x.rs -> b/y.rs` and `b/z.rs -> a/w.rs` make a circle too.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// A module from the crate's root, or a path as it is written.
type Names = Vec<String>;

#[derive(Default)]
struct Module {
    defines: BTreeSet<String>,
    imports: BTreeMap<String, Names>,
    globs: Vec<Names>,
    mentions: Vec<Names>,
}

impl Module {
    fn read_use(&mut self, tree: &UseTree, prefix: &[String]) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (alias, path) = match tree {
            UseTree::Path(path) => return self.read_use(&path.tree, &with(&path.ident)),
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.read_use(tree, prefix));
            }
            UseTree::Glob(_) => {
                self.mentions.push(prefix.to_vec());
                return self.globs.push(prefix.to_vec());
            }
            UseTree::Name(name) if name.ident == "self" => {
                (prefix.last().unwrap().clone(), prefix.to_vec())
            }
            UseTree::Name(name) => (name.ident.to_string(), with(&name.ident)),
            UseTree::Rename(rename) => (rename.rename.to_string(), with(&rename.ident)),
        };
        self.mentions.push(path.clone());
        self.imports.insert(alias, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Use(item) => return self.read_use(&item.tree, &[]),
            // Inline modules hold tests and generated bindings.
            Item::Mod(_) => return,
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.defines.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.mentions.push(
                path.segments
                    .iter()
                    .map(|part| part.ident.to_string())
                    .collect(),
            );
        }
        visit::visit_path(self, path);
    }
}

#[derive(Default)]
struct Crate(BTreeMap<Names, Module>);

impl Crate {
    fn read(&mut self, folder: &Path, parent: &[String]) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let name = match stem {
                "lib" | "mod" => parent.to_vec(),
                _ => [parent, &[stem.to_owned()]].concat(),
            };
            if path.is_dir() {
                self.read(&path, &name);
            } else if path.extension() == Some("rs".as_ref()) {
                let file = syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap();
                self.0.entry(name).or_default().visit_file(&file);
            }
        }
    }

    /// The module that defines what `path` means in the module `from`. `None` for another crate's names.
    fn resolve(&self, from: &[String], path: &[String], depth: usize) -> Option<Names> {
        let Some((first, rest)) = path.split_first() else {
            return Some(from.to_vec());
        };
        let depth = depth.checked_sub(1)?;
        let child = [from, &path[..1]].concat();
        let module = self.0.get(from)?;
        match first.as_str() {
            "crate" => self.resolve(&[], rest, depth),
            "self" => self.resolve(from, rest, depth),
            "super" => self.resolve(from.split_last()?.1, rest, depth),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest, depth),
            _ if module.defines.contains(first) => Some(from.to_vec()),
            _ => match module.imports.get(first) {
                Some(import) => self.resolve(from, &[import, rest].concat(), depth),
                None => (module.globs.iter().filter(|glob| glob[0] != *first))
                    .find_map(|glob| self.resolve(from, &[glob, path].concat(), depth.min(4))),
            },
        }
    }

    /// Each import between siblings that lies on a circle.
    fn circles(&self) -> Vec<String> {
        let mut edges = BTreeSet::new();
        for (from, module) in &self.0 {
            for to in module
                .mentions
                .iter()
                .filter_map(|path| self.resolve(from, path, 16))
            {
                if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                    edges.insert((from[..=fork].join("::"), to[..=fork].join("::")));
                }
            }
        }
        let reaches = |start: &String, goal: &String| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
            while let Some(module) = open.pop() {
                let next = edges.iter().filter(|(from, _)| from == module);
                open.extend(next.map(|(_, to)| to).filter(|to| seen.insert(*to)));
            }
            seen.contains(goal)
        };
        let on_circle = edges.iter().filter(|(from, to)| reaches(to, from));
        on_circle
            .map(|(from, to)| format!("{from} -> {to}"))
            .collect()
    }
}

fn circles(source: &Path) -> Vec<String> {
    let mut modules = Crate::default();
    modules.read(source, &[]);
    modules.circles()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let guest = fs::read_dir(root.join("guest"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let found: BTreeMap<_, _> = guest
        .chain([root.join("host-runner")])
        .map(|folder| {
            (
                folder.file_name().unwrap().to_owned(),
                circles(&folder.join("src")),
            )
        })
        .filter(|(_, circles)| !circles.is_empty())
        .collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_circle_is_found_through_a_re_export_and_a_folder() {
    let source = tempfile::tempdir().unwrap();
    let write = |name: &str, code: &str| fs::write(source.path().join(name), code).unwrap();
    fs::create_dir(source.path().join("b")).unwrap();
    write("lib.rs", "mod a; mod b; pub use a::*;");
    write("a.rs", "pub struct A; fn f() { crate::b::g() }");
    write("b/mod.rs", "mod c; pub fn g() { c::h() }");
    write("b/c.rs", "use super::g; pub fn h() {}");
    assert_eq!(circles(source.path()), [""; 0]);
    write("b/c.rs", "use crate::A; pub fn h() {}");
    assert_eq!(circles(source.path()), ["a -> b", "b -> a"]);
}
