#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| _ = chomptb_fuzz::sum(text));
