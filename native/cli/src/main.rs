//! The `lib_path` command. docs/command.md is its manual.

mod commands;
mod input;
mod mask;
mod output;
mod picture;
mod search;
mod values;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::Parser;

use commands::{convert::Convert, find::Find, info::Info, render::Render};

#[derive(Parser)]
#[command(name = "lib_path", version, about)]
enum Command {
    /// Print a map's size, walkable cells, regions and costs
    Info(Info),
    /// Find a path and draw it, or say why there is none
    Find(Find),
    /// Write a PNG of a map, with its costs, its regions or a path
    Render(Render),
    /// Write a snapshot or a mask that the server loads with {file, Path}
    Convert(Convert),
}

fn main() -> ExitCode {
    let out = &mut io::stdout().lock();
    let result = match Command::parse() {
        Command::Info(info) => info.run(out),
        Command::Find(find) => find.run(out),
        Command::Render(render) => render.run(out),
        Command::Convert(convert) => convert.run(out),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as `head` does.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
