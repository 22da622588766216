//! Tables by cells, and the counts that come from them.

use chomptb::reader::Domain;

use crate::measure::{Bench, Run, header};

pub fn tables_and_counts(bench: &Bench) {
    header("Table | Positions | Time, heap | Per position | Size");
    for (cells, kind) in [(100, "outcome"), (80, "grundy"), (80, "length")] {
        let domain = Domain::Cells(cells);
        let [run] = Run::best([bench.generate(&domain.to_string(), kind, 2, "")]);
        let positions = domain.diagrams().unwrap() - 1;
        let file = bench.path(&format!("tables/cells-{cells}.{kind}.chomp"));
        let (nanos, megabytes) =
            (1e9 * run.seconds / positions as f64, file.metadata().unwrap().len() as f64 / 1e6);
        println!("| {domain} {kind} | {positions} | {run} | {nanos:.1} ns | {megabytes:.1} MB |");
    }
    header("Count | Time, heap");
    for flags in ["cells:100", "cells:100 --by cells,winning-moves", "cells:80 --by cells,grundy"] {
        let [run] = Run::best([bench.chomptb(&format!("census {flags}"))]);
        println!("| `census {flags}` | {run} |");
    }
}
