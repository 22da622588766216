//! The same command must always write the same bytes.

use std::fs;

use sha2::{Digest, Sha256};

use crate::support::{Sandbox, expected};

#[test]
fn every_kind_codec_domain_and_game_keeps_its_bytes() {
    for row in expected("golden/digests.tsv") {
        let sandbox = Sandbox::new();
        sandbox.write("small.csv", "1,-2,3,4,0,7\n5,6,-7,8,2,2\n9,1,1,-3,5,8\n4,4,-9,2,6,1\n");
        sandbox.write("large.csv", "1,2,300,4\n5,70000,7,8\n9,1,1,-5000000000\n");
        sandbox.ok(&format!("generate {}", row["arguments"]));
        let [name] = &sandbox.listing()[..] else { panic!("{row:?} wrote other files") };
        let bytes = fs::read(sandbox.path("tables").join(name)).unwrap();
        let digest: String =
            Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(digest, row["sha256"], "{}", row["arguments"]);
    }
}
