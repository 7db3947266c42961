//! `cargo xtask`: builds, serves, tests and measures the project. Knows nothing of meshes.

mod checks;
mod example_site;
mod examples;
mod files;
mod node_tests;
mod release;
mod serve;
mod site;
mod size;
mod split;
mod tools;
mod workflows;

use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use crate::site::Profile;

const USAGE: &str = "\
Usage: cargo xtask TASK

  build [--dev]             Build the static site into dist/
  serve [--dev] [--port N]  Build the site and serve it on loopback (port 8080)
  test                      Run every check
  bench                     Measure the engine beside Envoy, the command and the page

--dev rebuilds quickly, but makes a larger and slower page.";

#[derive(Debug, PartialEq)]
enum Task {
    Build(Profile),
    Serve(Profile, u16),
    Test,
    Bench,
    Help,
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match parse(&arguments).map(run) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(failure)) => {
            eprintln!("error: {failure:#}");
            ExitCode::FAILURE
        }
        Err(misuse) => {
            eprintln!("error: {misuse}\n\n{USAGE}");
            ExitCode::from(2)
        }
    }
}

fn parse(arguments: &[&str]) -> Result<Task> {
    let mut task = match arguments.first().copied() {
        Some("build") => Task::Build(Profile::Release),
        Some("serve") => Task::Serve(Profile::Release, 8080),
        Some("test") => Task::Test,
        Some("bench") => Task::Bench,
        Some("help" | "--help" | "-h") | None => Task::Help,
        Some(other) => bail!("there is no task \"{other}\""),
    };
    let mut options = arguments.iter().skip(1);
    while let Some(&option) = options.next() {
        match (option, &mut task) {
            ("--help" | "-h", _) => return Ok(Task::Help),
            ("--dev", Task::Build(profile) | Task::Serve(profile, _)) => *profile = Profile::Dev,
            ("--port", Task::Serve(_, port)) => {
                let number = options.next().and_then(|number| number.parse().ok());
                *port = number.context("--port takes a number from 0 to 65535")?;
            }
            _ => bail!("this task does not take \"{option}\""),
        }
    }
    Ok(task)
}

fn run(task: Task) -> Result<()> {
    // Every path in this program is relative to the top of the repository.
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
    match task {
        Task::Build(profile) => site::build(profile),
        Task::Serve(profile, port) => site::build(profile).and_then(|()| serve::serve(port)),
        Task::Test => checks::test(),
        Task::Bench => checks::bench(),
        Task::Help => {
            println!("{USAGE}");
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_belong_to_their_tasks() {
        for (line, wanted) in [
            ("build", Ok(Task::Build(Profile::Release))),
            ("serve --port 0 --dev", Ok(Task::Serve(Profile::Dev, 0))),
            ("serve --port", Err("--port takes a number from 0 to 65535")),
            ("test --dev", Err("this task does not take \"--dev\"")),
            ("deploy", Err("there is no task \"deploy\"")),
        ] {
            let got = parse(&line.split(' ').collect::<Vec<_>>());
            assert_eq!(
                got.map_err(|why| why.to_string()),
                wanted.map_err(String::from)
            );
        }
    }
}
