//! Prints the tables of `docs/performance.md` and `docs/cluster.md`.
//!
//! `cargo bench` runs every section, and `cargo bench -- lookups sizes` those named. A row that
//! needs another program says so if that is not on the path. `CHOMPTB_ROUNDS` sets how many runs
//! each time is the least of.

mod baseline;
mod cells;
mod cluster;
mod fit;
mod generation;
mod lookups;
mod measure;
mod resources;
mod routes;
mod solve;

use measure::Bench;

type Section = fn(&Bench);

const SECTIONS: &[(&str, Section)] = &[
    ("peers", generation::beside_peers),
    ("memory", resources::little_memory),
    ("growing", resources::growing),
    ("scaling", generation::scaling),
    ("variants", generation::variants),
    ("cells", cells::tables_and_counts),
    ("grundy", generation::grundy),
    ("threads", generation::threads),
    ("sizes", generation::sizes),
    ("solve", solve::positions),
    ("lookups", lookups::beside_an_array),
    ("research", routes::research),
    ("batch", routes::batch),
    ("python", routes::python),
    ("http", routes::http),
    ("mpi", cluster::beside_threads),
    ("projection", cluster::projection),
    ("fit", fit::rates),
];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let names: Vec<&str> = SECTIONS.iter().map(|&(name, _)| name).collect();
    if let [word, size, kind] = &words[..]
        && word == "baseline"
    {
        return baseline::run(size.parse().unwrap(), kind.parse().unwrap());
    }
    assert!(words.iter().all(|word| names.contains(&&word[..])), "choose among {names:?}");
    let bench = Bench::new();
    for &(name, section) in SECTIONS {
        if words.is_empty() || words.iter().any(|word| word == name) {
            println!("\n## {name}");
            section(&bench);
        }
    }
}
