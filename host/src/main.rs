fn main() -> std::process::ExitCode {
    prompthost::cli::main()
}
