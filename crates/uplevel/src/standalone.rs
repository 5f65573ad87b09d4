//! A standalone executable is a copy of this one, followed by a compiled program, its length and a mark.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};

use uplevel_driver::Executable;

const MARK: [u8; 8] = *b"\x7fuplevel";
const TRAILER_BYTES: i64 = 16;

pub(crate) fn bytes_of(executable: &Executable) -> io::Result<Vec<u8>> {
    let program = executable.to_bytes();
    Ok([&fs::read(std::env::current_exe()?)?[..], &program, &(program.len() as u64).to_le_bytes(), &MARK]
        .concat())
}

/// The program that this process carries, if it carries one.
pub(crate) fn own_program() -> Option<io::Result<Executable>> {
    let mut file = File::open(std::env::current_exe().ok()?).ok()?;
    let mut trailer = [[0; 8]; 2];
    file.seek(SeekFrom::End(-TRAILER_BYTES))
        .and_then(|_| file.read_exact(trailer.as_flattened_mut()))
        .ok()?;
    (trailer[1] == MARK).then(|| {
        let (length, mut bytes) = (u64::from_le_bytes(trailer[0]), Vec::new());
        file.seek(SeekFrom::End((-TRAILER_BYTES).saturating_sub_unsigned(length)))?;
        file.take(length).read_to_end(&mut bytes)?;
        Executable::from_bytes(&bytes).ok_or_else(|| io::Error::other("this executable is damaged"))
    })
}
