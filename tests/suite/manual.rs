//! The transcripts in the manual are true.
//!
//! In a `console` block, a line that starts with `$ ` is a command, and the lines up to the next
//! are what it prints. `…` stands for any text, and a line of it alone for any lines.
#![cfg(unix)]

use std::fs;

use crate::support::{Ran, Sandbox, in_project};

fn agrees(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    (0..=printed.len()).filter_map(|at| printed.get(at..)).any(|printed| agrees(rest, printed))
}

fn check(page: &str) {
    let (sandbox, text) = (Sandbox::new(), fs::read_to_string(in_project(page)).unwrap());
    let blocks = text.split("```console").skip(1).map(|block| block.split("\n```").next().unwrap());
    let transcripts: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!transcripts.is_empty());
    for transcript in transcripts {
        let (command, shown) = transcript.split_once('\n').unwrap_or((transcript, ""));
        let ran = Ran::of(sandbox.program("sh").args(["-c", command]));
        assert!(!ran.err.contains("error"), "{command}: {}", ran.err);
        // A command that is shown without output only has to succeed.
        let holds =
            if shown.is_empty() { ran.code == 0 } else { agrees(shown, ran.out.trim_end()) };
        assert!(holds, "{page}: {command} printed\n{}", ran.out);
    }
}

#[test]
fn the_readme() {
    check("README.md");
}

#[test]
fn the_usage_page() {
    check("docs/usage.md");
}

#[test]
fn the_cookbook() {
    check("docs/research.md");
}

#[test]
fn the_variants_page() {
    check("docs/variants.md");
}

#[test]
fn the_tutorial() {
    check("docs/tutorial.md");
}
