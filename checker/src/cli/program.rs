//! A whole program made of the commands, and its completions for a shell.

use std::path::Path;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use super::{Catalogue, Command, Entry, fail, print};

/// Check protocol models
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: AnyCommand,
}

#[derive(Subcommand)]
enum AnyCommand {
    #[command(flatten)]
    OnModels(Box<Command>),
    Completions(Completions),
}

impl Catalogue {
    /// Parses the arguments of this process and runs the command that they name.
    pub fn main(&self) -> ExitCode {
        match Arguments::parse().command {
            AnyCommand::OnModels(command) => command.run(self),
            AnyCommand::Completions(command) => {
                let path = std::env::args_os().next().unwrap_or_default();
                let name = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
                command.run(Arguments::command().bin_name(name), self)
            }
        }
    }
}

/// Print a script that completes commands, options and models in a shell
#[derive(Clone, Debug, Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    /// Prints the script for `program`, which is the whole parser that this command is part of.
    pub fn run(&self, program: clap::Command, catalogue: &Catalogue) -> ExitCode {
        let models: Vec<String> = catalogue.entries().iter().flat_map(names).filter(|name| is_one_word(name)).collect();
        let offer = |argument: clap::Arg| match argument.get_id() == "model" {
            true => argument.value_parser(PossibleValuesParser::new(&models)),
            false => argument,
        };
        let mut program = program.mut_subcommands(|command| command.mut_args(offer));
        let name = program.get_bin_name().unwrap_or(program.get_name()).to_owned();
        // For bash, clap_complete 4.6 spells a hyphen in the name in two ways, and then finds no subcommand.
        let stand_in = if self.shell == Shell::Bash { name.replace('-', "_") } else { name.clone() };
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, &stand_in, &mut script);
        let script = String::from_utf8_lossy(&script).replace(&format!(" {stand_in}\n"), &format!(" {name}\n"));
        print(ExitCode::SUCCESS, |out| out.write_all(script.as_bytes())).unwrap_or_else(fail)
    }
}

fn names(entry: &Entry) -> Vec<String> {
    match &entry.sizes()[..] {
        [] => vec![entry.name().to_owned()],
        sizes => sizes.iter().map(|size| format!("{}:{size}", entry.name())).collect(),
    }
}

/// Whether a shell would read a name as it stands, and run no part of it.
fn is_one_word(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || "_-.:".contains(c))
}
