//! Property tests, for this crate's unit tests and for the generator's suite.

use std::cell::RefCell;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRunner, contextualize_config};

/// A test's source of cases. They are the same in every run, unless `PROPTEST_RNG_SEED` is set to
/// a number. `PROPTEST_CASES` sets how many each check tries.
pub struct Cases(TestRunner);

fn config(cases: u32) -> Config {
    contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        // The default is slow in a build without optimisation.
        rng_algorithm: RngAlgorithm::XorShift,
        // The seed finds a failure again, so no file need remember it.
        failure_persistence: None,
        max_shrink_iters: 1000,
        ..Config::default()
    })
}

impl Cases {
    pub fn new() -> Self {
        Self(TestRunner::new(config(0)))
    }

    /// Tries `count` new values. If `property` panics on one, this reports the simplest that fails.
    #[track_caller]
    pub fn check<S: Strategy>(&mut self, count: u32, values: S, property: impl FnMut(S::Value)) {
        let property = RefCell::new(property);
        let mut runner = TestRunner::new_with_rng(config(count), self.0.new_rng());
        let result = runner.run(&values, |value| {
            property.borrow_mut()(value);
            Ok(())
        });
        if let Err(failure) = result {
            panic!("{failure}");
        }
    }
}
