//! The process's standard streams, as the host of a running program and as the place for results.

use std::io::{self, IsTerminal, Read, Write};

use anstream::{AutoStream, ColorChoice};
use uplevel_driver::{Host, Stream};

pub(crate) struct Terminal {
    is_watched: bool,
}

impl Terminal {
    pub(crate) fn new() -> Terminal {
        Terminal { is_watched: io::stdout().is_terminal() }
    }
}

impl Host for Terminal {
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Output => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Stream::Error => io::stderr().write_all(bytes),
        }
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer)
    }

    fn is_watched(&self) -> bool {
        self.is_watched
    }
}

/// Writes what `render` gives to standard output; it is told whether to use colour.
pub(crate) fn print(render: impl FnOnce(bool) -> String) -> io::Result<()> {
    let text = render(AutoStream::choice(&io::stdout()) != ColorChoice::Never);
    AutoStream::always(io::stdout()).write_all(text.as_bytes())
}

/// Likewise to standard error, where a failure to write has nowhere to be reported.
pub(crate) fn complain(render: impl FnOnce(bool) -> String) {
    let text = render(AutoStream::choice(&io::stderr()) != ColorChoice::Never);
    let _ = AutoStream::always(io::stderr()).write_all(text.as_bytes());
}
