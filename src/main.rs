//! The `chomptb` program.

fn main() -> std::process::ExitCode {
    chomptb::cli::main()
}
