//! `uplevel examples`.

use std::fs;
use std::path::Path;

use uplevel_driver::near_miss;
use uplevel_examples::{EXAMPLES, Example};

use crate::{Error, output, terminal};

pub(crate) fn examples(name: Option<&str>, folder: Option<&Path>) -> Result<(), Error> {
    match (name.map(find).transpose()?, folder) {
        (None, None) => Ok(terminal::print(|_| list())?),
        (Some(example), None) => Ok(terminal::print_bytes(example.text.as_bytes())?),
        (chosen, Some(folder)) => write(chosen.map_or(EXAMPLES, std::slice::from_ref), folder),
    }
}

/// The extension may be left out.
fn find(name: &str) -> Result<&'static Example, Error> {
    let is_named =
        |example: &&Example| example.name == name || Path::new(example.name).with_extension("") == *name;
    EXAMPLES.iter().find(is_named).ok_or_else(|| {
        let help = match near_miss(name, EXAMPLES.iter().map(|example| example.name)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`uplevel examples` lists them".to_owned(),
        };
        Error::Usage(format!("there is no example `{name}`; {help}"))
    })
}

fn list() -> String {
    let widest =
        |part: fn(&Example) -> &str| EXAMPLES.iter().map(|example| part(example).len()).max().unwrap_or(0);
    let (names, subjects) = (widest(|example| example.name), widest(|example| example.subject));
    let line = |Example { name, subject, command, .. }: &Example| {
        format!("{name:names$}  {subject:subjects$}  uplevel {command}\n")
    };
    EXAMPLES.iter().map(line).collect::<String>()
        + "\n`uplevel examples -o FOLDER` writes them all, and the commands are for that folder.\n"
}

/// A file of the same name may be the user's work, so it stays.
fn write(examples: &[Example], folder: &Path) -> Result<(), Error> {
    output::make_folder(folder)?;
    for example in examples {
        let path = folder.join(example.name);
        if !path.exists() {
            output::write(&path, example.text.as_bytes())?;
        } else if !fs::read(&path).is_ok_and(|found| found == example.text.as_bytes()) {
            terminal::complain(|_| {
                format!("{} differs from the example, and is left as it is\n", path.display())
            });
        }
    }
    Ok(())
}
