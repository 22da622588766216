//! `chomptb generate`, shared among MPI processes that see one directory.

use std::process::ExitCode;

use chomptb::cli::generate::Generate;
use chomptb::cli::{Dir, finish};
use chomptb::internal::Team;
use clap::Parser;
use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};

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
        let mut lengths = vec![0u64; self.size()];
        self.0.all_gather_into(&(mine.len() as u64), &mut lengths[..]);
        let receive = |(process, &length): (i32, &u64)| {
            let mut message =
                if process == self.0.rank() { mine.to_vec() } else { vec![0; length as usize] };
            // MPI counts in 32 bits, which the log of a very large table could pass.
            for part in message.chunks_mut(1 << 24) {
                self.0.process_at_rank(process).broadcast_into(part);
            }
            message
        };
        (0..).zip(&lengths).map(receive).collect()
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
            "Example:\n  mpirun --map-by ppr:1:node --bind-to none chomptb-mpi 20x20 --kinds outcome --dir /scratch/tables",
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
