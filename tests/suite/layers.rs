//! Imports between folders point one way, as `docs/code.md` says.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use crate::support::in_project;

/// Each may import only from those before it. `error` is left out: its variants carry the types
/// whose methods fail with it.
const READER: [&str; 11] = [
    "text",
    "position",
    "value",
    "rank",
    "rules",
    "index",
    "format",
    "table",
    "tablebase",
    "walk",
    "sum",
];
const ENGINE: [&str; 12] = [
    "vector", "monitor", "team", "values", "job", "cost", "drive", "table", "blocks", "cells",
    "stream", "plan",
];
const LIBRARY: [&str; 5] = ["generate", "answer", "research", "serve", "cli"];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// What follows each `prefix` in some code: one name, or all the names in a pair of braces.
fn names_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(prefix).skip(1).flat_map(|rest| match rest.starts_with('{') {
        true => words(rest.split(';').next().unwrap()).take(usize::MAX),
        false => words(rest).take(1),
    })
}

/// Visits each file's code, without its comments, with its depth below the crate's root.
fn for_each_file(path: &Path, depth: usize, visit: &mut dyn FnMut(&Path, &str, usize)) {
    if let Ok(entries) = path.read_dir() {
        return entries.for_each(|entry| for_each_file(&entry.unwrap().path(), depth + 1, visit));
    }
    if path.extension().is_some_and(|ending| ending == "rs") {
        let text = fs::read_to_string(path).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        visit(
            path,
            &code.collect::<Vec<_>>().join("\n"),
            depth - usize::from(path.ends_with("mod.rs")),
        );
    }
}

/// Each import that points the wrong way.
fn backward_imports(root: &str, layers: &[&str]) -> Vec<String> {
    let root = in_project(root);
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap();
    let mut layer_of: HashMap<&str, usize> = layers.iter().copied().zip(0..).collect();
    // A name that the root exports belongs to the layer that defines it.
    for export in lib.split("\npub use ").skip(1) {
        let mut names = words(export.split(';').next().unwrap());
        if let Some(&layer) = layer_of.get(names.next().unwrap()) {
            layer_of.extend(names.map(|name| (name, layer)));
        }
    }
    let mut found = Vec::new();
    for entry in root.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main", "error", "cases"].contains(&name) {
            continue;
        }
        let own = *layer_of.get(name).unwrap_or_else(|| panic!("{name} has no place in the order"));
        for_each_file(&path, 1, &mut |file, code, depth| {
            // Inside a module of tests, `super` is one step shorter.
            let (before_tests, up) =
                (code.split("mod tests {").next().unwrap(), "super::".repeat(depth));
            for name in names_after(code, "crate::").chain(names_after(before_tests, &up)) {
                if layer_of.get(name).is_some_and(|&layer| layer > own) {
                    found.push(format!("{} imports {name}", file.display()));
                }
            }
        });
    }
    found
}

#[test]
fn imports_point_one_way() {
    assert_eq!(backward_imports("reader/src", &READER), [""; 0]);
    assert_eq!(backward_imports("engine/src", &ENGINE), [""; 0]);
    assert_eq!(backward_imports("src", &LIBRARY), [""; 0]);
}

#[test]
fn an_import_that_points_back_is_seen() {
    let mut swapped = READER;
    swapped.swap(7, 8);
    let found = backward_imports("reader/src", &swapped);
    assert!(found.iter().any(|line| line.ends_with("catalog.rs imports Table")), "{found:?}");
}
