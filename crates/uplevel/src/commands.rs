//! What each command does.

use std::path::PathBuf;

use uplevel_driver::{Progress, compare, comparison_text};

use crate::arguments::{Command, Emit, ProgramArguments};
use crate::host::capturing_host;
use crate::terminal::as_json;
use crate::{
    Error, examples, figures, help, organisation, output, run, sources, standalone, tam, terminal, view,
};

/// Returns the exit status.
pub(crate) fn execute(command: Command) -> Result<i32, Error> {
    match command {
        Command::Run(arguments) => return run::run(&arguments),
        Command::Check(arguments) => return run::check(&arguments),
        Command::Layout(arguments) => figures::layout(&arguments)?,
        Command::Compare { program, vary, trace, json, max_steps } => {
            tam::refuse(&program)?;
            let (input, mut host) = (sources::input(&program, trace)?, capturing_host(&program));
            let mut choices = program.choices()?;
            choices.limits.steps = Some(max_steps);
            let rows = compare(&input, &choices, vary, &mut host, |Progress { choice, done, total }| {
                terminal::show_progress(&format!("running {choice}, {} of {total}", done + 1));
            });
            terminal::show_progress("");
            let rows = rows?;
            terminal::print(
                |colour| if json { as_json(&rows) } else { comparison_text(vary, &rows, colour) },
            )?;
        }
        Command::Orgs { name } => {
            let text = organisation::presets_text(name.as_deref())?;
            terminal::print(|_| text)?;
        }
        Command::Examples { name, output } => examples::examples(name.as_deref(), output.as_deref())?,
        Command::Completions { shell } => terminal::print_bytes(&help::completions(shell))?,
        Command::Man { output } => help::man_pages(output.as_deref())?,
        Command::Draw(arguments) => figures::draw(&arguments)?,
        Command::View(arguments) => view::view(&arguments)?,
        Command::Heap(exercise) => {
            let answers = exercise.answers().map_err(Error::Usage)?;
            let tables = || answers.iter().map(|answer| answer.text()).collect::<Vec<_>>().join("\n");
            terminal::print(|_| if exercise.json { as_json(&answers) } else { tables() })?;
        }
        Command::Build { program, emit: None, output } => build(&program, output)?,
        Command::Build { program, emit: Some(Emit::Tam), output } => tam::build(&program, output)?,
        Command::Assemble { program, output } => tam::assemble(program, output)?,
        Command::Disassemble { program, annotate, output } => tam::disassemble(&program, annotate, output)?,
        Command::Build { program, emit: Some(Emit::Text(emit)), output } => {
            tam::refuse(&program)?;
            output::refuse_to_overwrite(&program.files, output.as_deref())?;
            let choices = program.choices()?;
            let text = sources::compile(&program)?.emit(emit, choices.engine(), &choices)?;
            output::deliver(output.as_deref(), |_| text)?;
        }
    }
    Ok(0)
}

fn build(arguments: &ProgramArguments, output: Option<PathBuf>) -> Result<(), Error> {
    tam::refuse(arguments)?;
    let choices = arguments.choices()?;
    if choices.has_convention() {
        return Err(Error::Usage(
            "--org, --arg-regs and --saves need the model machine, and an executable is native code"
                .to_owned(),
        ));
    }
    let path = output.unwrap_or_else(|| arguments.files[0].file_stem().unwrap_or_default().into());
    output::refuse_to_overwrite(&arguments.files, Some(&path))?;
    let executable = sources::compile(arguments)?.executable(&choices)?;
    output::write_executable(&path, &standalone::bytes_of(&executable)?)
}
