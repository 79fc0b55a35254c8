//! The `tfsift` command. Files, the environment, the terminal and the network are handled under `cli`, and nowhere else.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
