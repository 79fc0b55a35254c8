//! The `tfsift` command. Files, the environment, the terminal and the network are handled under `cli`, and nowhere else.

mod cli;

/// Most of a run is making and freeing small values on several threads, which the allocators of glibc and musl do slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // The main thread works too, so there is one heap fewer.
    let _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
    cli::main()
}
