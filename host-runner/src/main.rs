//! The `proctor` program.

fn main() -> std::process::ExitCode {
    proctor::main()
}
