//! This process as the host of a running program.

use std::fs::{self, OpenOptions};
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use uplevel_driver::{Access, File, Host, OpenFiles, Stream};

pub(crate) struct ProcessHost {
    is_watched: bool,
    arguments: Vec<Vec<u8>>,
    open_files: OpenFiles,
}

impl ProcessHost {
    pub(crate) fn new(arguments: Vec<Vec<u8>>) -> ProcessHost {
        ProcessHost { is_watched: io::stdout().is_terminal(), arguments, open_files: OpenFiles::default() }
    }
}

pub(crate) fn path_of(bytes: &[u8]) -> PathBuf {
    bytes.to_path_lossy().into_owned()
}

impl Host for ProcessHost {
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

    fn open(&mut self, path: &[u8], access: Access) -> io::Result<Box<dyn File>> {
        let Access { read, write, create, truncate, append } = access;
        let file = OpenOptions::new()
            .read(read)
            .write(write)
            .create(create)
            .truncate(truncate)
            .append(append)
            .open(path_of(path))?;
        Ok(Box::new(DiskFile(file)))
    }

    fn open_files(&mut self) -> &mut OpenFiles {
        &mut self.open_files
    }

    fn remove(&mut self, path: &[u8]) -> io::Result<()> {
        fs::remove_file(path_of(path))
    }

    fn rename(&mut self, from: &[u8], to: &[u8]) -> io::Result<()> {
        fs::rename(path_of(from), path_of(to))
    }

    fn arguments(&self) -> &[Vec<u8>] {
        &self.arguments
    }

    fn now(&mut self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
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
