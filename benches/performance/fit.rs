//! Fits the nanoseconds of each step that the engine's cost models count.

use chomptb::Options;
use chomptb::internal::{Work, estimate};

use crate::measure::{Bench, Run, header};

/// Each job's domain, kind, rules and megabytes of memory. Between them they use every step.
const JOBS: &[(&str, &str, &str, u64)] = &[
    ("16x16", "outcome", "standard", 4000),
    ("19x19", "outcome", "standard", 4000),
    ("19x19", "outcome", "standard", 60),
    ("18x18", "outcome", "standard", 12),
    ("10x40", "outcome", "standard", 4000),
    ("10x40", "outcome", "standard", 25),
    ("8x60", "outcome", "standard", 200),
    ("3x8000", "outcome", "standard", 4000),
    ("4x1000", "outcome", "standard", 4000),
    ("5x250", "outcome", "standard", 4000),
    ("6x120", "outcome", "standard", 4000),
    ("15x15", "grundy", "standard", 4000),
    ("14x14", "grundy", "standard", 10),
    ("8x32", "grundy", "standard", 4000),
    ("2x4000", "grundy", "standard", 4000),
    ("3x600", "grundy", "standard", 4000),
    ("4x150", "grundy", "standard", 4000),
    ("15x15", "length", "standard", 4000),
    ("8x32", "length", "standard", 4000),
    ("2x8000", "length", "standard", 4000),
    ("4x200", "length", "standard", 4000),
    ("12x12", "grundy", "bounded:4", 4000),
    ("2x1000", "grundy", "bounded:200", 4000),
    ("12x12", "grundy", "crosses", 4000),
    ("2x1000", "grundy", "crosses", 4000),
    ("4x80", "length", "crosses", 4000),
    ("cells:90", "outcome", "standard", 4000),
    ("cells:90", "outcome", "standard", 30),
    ("cells:70", "grundy", "standard", 4000),
    ("cells:70", "length", "standard", 4000),
    ("cells:48", "grundy", "crosses", 4000),
];

pub fn rates(bench: &Bench) {
    let measure = |&(domain, kind, rules, megabytes): &(&str, &str, &str, u64)| {
        let mut options = Options::default();
        options.dir = bench.path("none");
        options.kinds = vec![kind.parse().unwrap()];
        options.rules = rules.parse().unwrap();
        options.threads = Some(1);
        options.memory = Some(megabytes * 1_000_000);
        let work = estimate(&domain.parse().unwrap(), &options, 1).unwrap().0[0].plan.work;
        let flags = format!("--rules {rules} --memory {megabytes}MB");
        (work, Run::best([bench.generate(domain, kind, 1, &flags)])[0].seconds)
    };
    let jobs: Vec<(Work, f64)> = JOBS.iter().map(measure).collect();

    // Each rate moves by the mean error of the jobs, weighted by its part in them. That keeps it
    // positive, and settles where the relative errors are least.
    let mut rates = Work::RATES.map(|(_, nanos)| nanos);
    let predict = |work: &Work, rates: &[f64]| {
        work.0.iter().zip(rates).map(|(count, nanos)| count * nanos / 1e9).sum::<f64>()
    };
    for _ in 0..50 {
        let now = rates;
        for (step, rate) in rates.iter_mut().enumerate() {
            let part = |work: &Work| work.0[step] * now[step] / 1e9 / predict(work, &now);
            let error =
                |(work, seconds): &(Work, f64)| part(work) * (seconds / predict(work, &now)).ln();
            let weight: f64 = jobs.iter().map(|(work, _)| part(work)).sum();
            *rate *= (jobs.iter().map(error).sum::<f64>() / (weight + 0.5)).exp();
        }
    }
    header("Job | Time | Estimate over that | With the new rates");
    for (job, (work, seconds)) in JOBS.iter().zip(&jobs) {
        let ratios = [work.seconds(), predict(work, &rates)].map(|estimate| estimate / seconds);
        println!("| {job:?} | {seconds:.2} s | {:.2} | {:.2} |", ratios[0], ratios[1]);
    }
    println!("\nFor engine/src/cost.rs:\n");
    for ((name, _), nanos) in Work::RATES.iter().zip(rates) {
        println!("    {name} = {nanos:.3},");
    }
}
