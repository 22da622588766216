#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    chomptb_fuzz::sum(text);
});
