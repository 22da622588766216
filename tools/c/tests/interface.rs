//! The header is current, and C programs work with both libraries under the address sanitizer.

use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_root_or_default(ROOT);
    let builder =
        cbindgen::Builder::new().with_config(config).with_src(format!("{ROOT}/src/lib.rs"));
    let (mut generated, header) = (Vec::new(), format!("{ROOT}/include/chomptb.h"));
    builder.generate().unwrap().write(&mut generated);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&header, &generated).unwrap();
    }
    assert!(std::fs::read(header).unwrap() == generated, "run this test with UPDATE_HEADER=1");
}

fn compile(source: &str, library: &str) -> PathBuf {
    let build = ["build", "-p", "chomptb-c", "--config", "profile.dev.opt-level=0"];
    assert!(Command::new(env!("CARGO")).args(build).status().unwrap().success());
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let program = scratch.join(format!("{}-{library}", source.replace(['/', '.'], "-")));
    let status = Command::new("cc")
        .args(["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fanalyzer"])
        .args(["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-Iinclude", source])
        .arg(scratch.with_file_name("debug").join(library))
        .args(["-lm", "-o"])
        .arg(&program)
        .current_dir(ROOT)
        .status();
    assert!(status.unwrap().success());
    program
}

#[test]
fn the_example_answers_with_either_library() {
    for library in ["libchomptb_c.a", "libchomptb_c.so"] {
        let mut probe = Command::new(compile("examples/probe.c", library));
        let output =
            probe.args(["3x4", "5,3,2", "2,3,5"]).env_remove("CHOMPTB_DIR").output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "N 9 7 2:3\nP 0 8\n");
        assert!(String::from_utf8_lossy(&output.stderr).ends_with("as in 5,3,2\n"));
        assert_eq!(output.status.code(), Some(2));
    }
}

#[test]
fn misuse_gives_statuses() {
    assert!(Command::new(compile("tests/edges.c", "libchomptb_c.a")).status().unwrap().success());
}
