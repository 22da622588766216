//! Files of output, and sharing one table's file.

use crate::support::Sandbox;

#[test]
fn one_file_serves_as_the_directory() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x20");
    let one = "--dir tables/3x20.outcome.chomp";
    let probed = &sandbox.json(&format!("probe 20,19 {one}"))[0];
    assert!(probed["outcome"] == "P" && probed["grundy"].is_null());
    assert_eq!(sandbox.json(&format!("info {one}")).len(), 1);
    assert_eq!(sandbox.ok(&format!("list 3x20 {one}")), sandbox.ok("list 3x20"));
    sandbox.write("notes.txt", "no table");
    sandbox.fails("probe 2,1 --dir notes.txt", 4, "notes.txt");
}

#[test]
fn a_file_that_does_not_open_is_passed_over_and_reported_when_needed() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x20");
    let sound = sandbox.read("tables/3x20.grundy.chomp");
    for bad in [&b""[..], b"<html>Not found</html>", &sound[..sound.len() / 2]] {
        sandbox.write("tables/bad.chomp", bad);
        for covered in ["probe 3x4", "probe 3x20", "list 3x20", "sum 3x21 2,1 --solve"] {
            let ran = sandbox.run(covered);
            assert_eq!((ran.code, ran.err.lines().count()), (0, 1), "{covered}: {ran:?}");
            assert!(ran.err.starts_with("warning: ") && ran.err.contains("bad.chomp"));
        }
        for uncovered in ["probe 3x21", "list cells:30", "probe 3x4 --rules crosses"] {
            sandbox.fails(uncovered, 4, "without it, no outcome table covers");
        }
        sandbox.fails("verify", 4, "bad.chomp");
        sandbox.ok("generate 3x12");
        assert_eq!(sandbox.open(Default::default()).passed_over().len(), 1);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("gone", sandbox.path("tables/a-link.chomp")).unwrap();
        sandbox.fails("probe 3x20", 0, "cannot read tables/a-link.chomp");
        sandbox.fails("probe 3x21", 1, "without it, no outcome table covers");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn digests_are_those_of_sha256sum() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 6x6 --kinds outcome");
    sandbox.write("tables/odd\\name.chomp", sandbox.read("tables/6x6.outcome.chomp"));
    let theirs =
        crate::support::Ran::of(sandbox.program("sh").args(["-c", "sha256sum tables/*"])).out;
    assert_eq!(sandbox.ok("info --sha256"), theirs);
    assert_eq!(sandbox.json("info --sha256")[0]["sha256"], theirs[..64]);
    assert!(sandbox.json("info")[0].get("sha256").is_none());
}

#[cfg(unix)]
mod saving {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use crate::support::{Ran, Sandbox, signal};

    fn mode(sandbox: &Sandbox, name: &str) -> u32 {
        sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn an_output_keeps_its_mode_and_its_links() {
        let sandbox = Sandbox::new();
        let expected = sandbox.ok("export 2x2").into_bytes();
        sandbox.write("tables/old.csv", "old");
        let usual = mode(&sandbox, "tables/old.csv");
        fs::set_permissions(sandbox.path("tables/old.csv"), Permissions::from_mode(0o640)).unwrap();
        for (link, file, kept) in
            [("a.csv", "tables/old.csv", 0o640), ("b.csv", "tables/new.csv", usual)]
        {
            symlink(file, sandbox.path(link)).unwrap();
            sandbox.ok(&format!("export 2x2 --output {link}"));
            assert!(sandbox.path(link).is_symlink());
            assert_eq!((sandbox.read(file), mode(&sandbox, file)), (expected.clone(), kept));
        }
        assert_eq!(sandbox.listing(), ["new.csv", "old.csv"]);
        assert_eq!(sandbox.ok("export 2x2 --format csv --output /dev/stdout").as_bytes(), expected);
        sandbox.fails("export 2x2 --output missing/a.csv", 1, "cannot write missing/a.csv");
    }

    #[test]
    fn an_export_that_is_stopped_or_fails_leaves_the_old_file_alone() {
        let sandbox = Sandbox::new();
        sandbox.ok("generate 13x13 --kinds outcome");
        sandbox.write("tables/out.npy", "old");
        let before = sandbox.listing();
        let started = |script: &str| {
            let mut child = sandbox.program("sh").args(["-c", script]).spawn().unwrap();
            while sandbox.listing() == before && child.try_wait().unwrap().is_none() {
                std::thread::yield_now();
            }
            child
        };
        let child = started("exec chomptb export 13x13 --output tables/out.npy");
        signal(&child, "TERM");
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).code, 130);
        #[cfg(target_os = "linux")]
        for (hang_up, size, code) in [("default", "13x13", 130), ("ignore", "10x10", 0)] {
            let export = format!("chomptb export {size} --output tables/new.npy");
            let child = started(&format!("exec env --{hang_up}-signal=HUP {export}"));
            signal(&child, "HUP");
            assert_eq!(Ran::from(child.wait_with_output().unwrap()).code, code);
            assert_eq!(fs::remove_file(sandbox.path("tables/new.npy")).is_ok(), code == 0);
        }

        let mut table = sandbox.read("tables/13x13.outcome.chomp");
        let middle = table.len() / 2;
        table[middle] ^= 1;
        sandbox.write("tables/13x13.outcome.chomp", table);
        sandbox.fails("export 13x13 --sample 5000 --output tables/out.npy", 4, "checksum");
        assert_eq!((sandbox.listing(), sandbox.read("tables/out.npy")), (before, b"old".to_vec()));
    }
}
