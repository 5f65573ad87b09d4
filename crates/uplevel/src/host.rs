//! This process as the host of a running program.

use std::fs::{self, OpenOptions};
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use bstr::ByteSlice;
use uplevel_driver::{Access, CapturingHost, File, Host, OpenFiles, Stream};

use crate::arguments::ProgramArguments;
use crate::{interrupt, sources, terminal};

/// A sleep notices an interrupt within this time.
const NAP: Duration = Duration::from_millis(50);

pub(crate) struct ProcessHost {
    is_watched: bool,
    arguments: Vec<Vec<u8>>,
    open_files: OpenFiles,
    pub denies_files: bool,
    /// Where a sleep only moves the clock on, by how much.
    pub skipped_time: Option<Duration>,
    pub has_denied: bool,
    /// Whether the program has left a line unfinished, on standard error or on a terminal.
    is_inside_line: bool,
}

impl ProcessHost {
    pub(crate) fn new(arguments: Vec<Vec<u8>>) -> ProcessHost {
        ProcessHost {
            is_watched: io::stdout().is_terminal(),
            arguments,
            open_files: OpenFiles::default(),
            denies_files: false,
            skipped_time: None,
            has_denied: false,
            is_inside_line: false,
        }
    }

    /// So that what uplevel has to say starts on a line of its own.
    pub(crate) fn end_line(&mut self) {
        if std::mem::take(&mut self.is_inside_line) {
            terminal::complain(|_| "\n".to_owned());
        }
    }

    fn path(&mut self, bytes: &[u8]) -> io::Result<PathBuf> {
        self.has_denied = self.denies_files;
        if self.denies_files { Err(io::ErrorKind::PermissionDenied.into()) } else { Ok(path_of(bytes)) }
    }
}

/// For runs that are repeated or looked at, and write no file.
pub(crate) fn capturing_host(program: &ProgramArguments) -> CapturingHost<'static> {
    let mut host = CapturingHost::new(io::stdin());
    host.arguments = program.command_line();
    if !program.no_files {
        host.read_file = |path| sources::read_bounded(&path_of(path));
    }
    host
}

pub(crate) fn path_of(bytes: &[u8]) -> PathBuf {
    bytes.to_path_lossy().into_owned()
}

impl Host for ProcessHost {
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        if stream == Stream::Error || self.is_watched {
            self.is_inside_line = bytes.last().map_or(self.is_inside_line, |&last| last != b'\n');
        }
        match stream {
            Stream::Output => terminal::print_bytes(bytes),
            Stream::Error => io::stderr().write_all(bytes),
        }
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if interrupt::has_come() { Ok(0) } else { io::stdin().read(buffer) }
    }

    fn is_watched(&self) -> bool {
        self.is_watched
    }

    fn open(&mut self, path: &[u8], access: Access) -> io::Result<Box<dyn File>> {
        let Access { read, write, create, truncate, append } = access;
        let file = OpenOptions::new()
            .read(read)
            .write(write)
            .create(create)
            .truncate(truncate)
            .append(append)
            .open(self.path(path)?)?;
        Ok(Box::new(DiskFile(file)))
    }

    fn open_files(&mut self) -> &mut OpenFiles {
        &mut self.open_files
    }

    fn remove(&mut self, path: &[u8]) -> io::Result<()> {
        fs::remove_file(self.path(path)?)
    }

    fn rename(&mut self, from: &[u8], to: &[u8]) -> io::Result<()> {
        fs::rename(self.path(from)?, self.path(to)?)
    }

    fn arguments(&self) -> &[Vec<u8>] {
        &self.arguments
    }

    fn now(&mut self) -> Duration {
        SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .saturating_add(self.skipped_time.unwrap_or_default())
    }

    fn sleep(&mut self, time: Duration) {
        if let Some(skipped) = &mut self.skipped_time {
            return *skipped = skipped.saturating_add(time);
        }
        let start = Instant::now();
        while start.elapsed() < time && !interrupt::has_come() {
            std::thread::sleep(time.saturating_sub(start.elapsed()).min(NAP));
        }
    }

    fn is_interrupted(&self) -> bool {
        interrupt::has_come()
    }
}

struct DiskFile(fs::File);

impl Read for DiskFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for DiskFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Seek for DiskFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl File for DiskFile {
    fn set_length(&mut self, length: u64) -> io::Result<()> {
        self.0.set_len(length)
    }
}
