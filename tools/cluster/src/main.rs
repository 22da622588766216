//! `chomptb generate`, shared among MPI processes that see one directory.

use std::process::ExitCode;

use chomptb::cli::generate::Generate;
use chomptb::cli::{Dir, finish};
use chomptb::internal::Team;
use clap::Parser;
use mpi::Threading;
use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};

#[derive(Parser)]
#[command(name = "chomptb-mpi", version)]
struct Cli {
    #[command(flatten)]
    dir: Dir,
    #[command(flatten)]
    generate: Generate,
}

struct World(SimpleCommunicator);

impl Team for World {
    fn index(&self) -> usize {
        self.0.rank() as usize
    }

    fn size(&self) -> usize {
        self.0.size() as usize
    }

    fn share(&self, mine: &[u8]) -> Vec<Vec<u8>> {
        let mut counts = vec![0i32; self.size()];
        let count = i32::try_from(mine.len()).expect("a message is shorter than MPI can count");
        self.0.all_gather_into(&count, &mut counts[..]);
        let starts: Vec<i32> = counts
            .iter()
            .scan(0, |end, count| Some(std::mem::replace(end, *end + count)))
            .collect();
        let mut all = vec![0u8; counts.iter().map(|&count| count as usize).sum()];
        self.0.all_gather_varcount_into(
            mine,
            &mut PartitionMut::new(&mut all[..], &counts[..], &starts[..]),
        );
        starts
            .iter()
            .zip(&counts)
            .map(|(&start, &count)| all[start as usize..][..count as usize].to_vec())
            .collect()
    }
}

fn main() -> ExitCode {
    let Some((universe, granted)) = mpi::initialize_with_threading(Threading::Funneled) else {
        eprintln!("error: MPI cannot be started");
        return ExitCode::FAILURE;
    };
    // Only this thread calls MPI, but others run meanwhile, which the lowest level forbids.
    if granted < Threading::Funneled {
        if universe.world().rank() == 0 {
            eprintln!(
                "error: this MPI library does not allow threads; use one built with \
                 MPI_THREAD_FUNNELED or above, or `chomptb generate` on one machine"
            );
        }
        return ExitCode::FAILURE;
    }
    // A process that unwound would wait in MPI for the others, which wait for it.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort();
    }));

    let world = World(universe.world());
    let command = <Cli as clap::CommandFactory>::command()
        .about("Solve every position in a box on a cluster, and write a table of each kind")
        .after_help(
            "Example:\n  mpirun -n 4 chomptb-mpi 20x20 --kinds outcome --dir /scratch/tables",
        );
    match command
        .try_get_matches()
        .and_then(|matches| <Cli as clap::FromArgMatches>::from_arg_matches(&matches))
    {
        Ok(cli) => finish(cli.generate.run(&cli.dir, &world)),
        Err(error) if world.index() == 0 => {
            error.print().ok();
            ExitCode::from(error.exit_code() as u8)
        }
        Err(_) => ExitCode::SUCCESS,
    }
}
