//! The ways in which a command fails, and their exit statuses.

use std::io::{self, ErrorKind};

use uplevel_driver::{Cutoff, Failure, Report};

use crate::terminal;

pub(crate) enum Error {
    Usage(String),
    /// A wrong organisation file.
    Organisation(Report),
    Program(Failure),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        Error::Program(failure)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::Program(Failure::Host(error))
    }
}

/// The value of each is its exit status. The last two are what a shell reports for the signals of those names.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Refused = 1,
    WrongUsage = 2,
    Fault = 70,
    IoError = 74,
    Limit = 75,
    Interrupt = 130,
    BrokenPipe = 141,
}

impl Error {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Error::Usage(_) | Error::Organisation(_) => Kind::WrongUsage,
            Error::Program(Failure::Refused(_)) => Kind::Refused,
            Error::Program(Failure::Fault(report)) => match report.cutoff {
                None => Kind::Fault,
                Some(Cutoff::Interrupt) => Kind::Interrupt,
                Some(_) => Kind::Limit,
            },
            Error::Program(Failure::Host(error)) if error.kind() == ErrorKind::BrokenPipe => Kind::BrokenPipe,
            Error::Program(Failure::Host(_)) => Kind::IoError,
        }
    }

    pub(crate) fn into_report(self) -> Report {
        match self {
            Error::Usage(message) => Report::of_message(message),
            Error::Organisation(report) => report,
            Error::Program(failure) => failure.into_report(),
        }
    }

    /// Says what went wrong, and returns the exit status.
    pub(crate) fn tell(self) -> i32 {
        let (kind, report) = (self.kind(), self.into_report());
        // A terminal has echoed the interrupt, with no line end.
        let gap = if kind == Kind::Interrupt { "\n" } else { "" };
        if kind != Kind::BrokenPipe {
            terminal::complain(|colour| gap.to_owned() + &report.render(colour));
        }
        kind as i32
    }
}
