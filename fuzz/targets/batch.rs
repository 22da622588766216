#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    chomptb_fuzz::batch(bytes);
});
