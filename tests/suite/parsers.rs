//! The fuzz targets' checks, on a few inputs each.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::cases::Cases;
use crate::checks;

fn any_text() -> impl Strategy<Value = String> {
    let words = include_str!("../../fuzz/words.dict").lines().map(|word| word.trim_matches('"'));
    let words: Vec<&str> = words.chain(["\t", "\n", "\"", "×", "“", "−", "é"]).collect();
    vec(select(words), 0..7).prop_map(|words| words.concat())
}

#[test]
fn any_text_is_refused_or_read_consistently() {
    let mut cases = Cases::new();
    let batch = |text: &str| checks::batch(text.as_bytes());
    for check in [checks::position, checks::rules, checks::sum, checks::family, batch] {
        let mut read = 0;
        cases.check(15_000, any_text(), |text| read += u32::from(check(&text).is_some()));
        assert!(read > 20, "only {read} were read");
    }
}

#[test]
fn any_page_is_refused_or_survives_encoding() {
    let (bytes, mut read) = (vec(prop_oneof![0..4u8, any::<u8>()], 0..20), 0);
    Cases::new().check(5000, bytes, |bytes| read += u32::from(checks::page(&bytes).is_some()));
    assert!(read > 50, "only {read} were read");
}
