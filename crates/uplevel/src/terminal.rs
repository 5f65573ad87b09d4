//! Results and complaints on the process's standard streams, in colour where that suits.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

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
