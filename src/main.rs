//! The `mulgame` command.

fn main() -> std::process::ExitCode {
    mulgame::internals::main()
}
