//! The `mulgame` command.

// glibc keeps freed memory in an arena for each thread, which takes a server past its memory bound.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // In milliseconds. With the default of 1,000, the soak test peaks a quarter higher.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 100);
    mulgame::internals::main()
}
