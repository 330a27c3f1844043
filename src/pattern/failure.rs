//! Why a file was refused, and where.

use super::text::lines;
use crate::error::Error;
use core::fmt::{self, Display};
use std::io::Write;

pub struct Failure {
    pub status: Error,
    /// Both count from 1. They are 0 if the cause is in no one place.
    pub line: usize,
    pub column: usize,
    /// ASCII, padded with NULs. It is no `String`, since that could not report a lack of memory.
    pub message: [u8; 256],
    /// The address of the offending byte, until `locate` makes a line and column of it.
    address: Option<usize>,
}

impl Failure {
    pub fn new(status: Error, cause: impl Display) -> Self {
        let mut message = [0; 256];
        // Too long a message is cut short, which is all that an error here means.
        let _ = write!(&mut message[..255], "{cause}");
        Self { status, line: 0, column: 0, message, address: None }
    }

    /// A failure at the start of `place`, which is part of the text.
    #[cold]
    pub fn at(place: &[u8], status: Error, cause: impl Display) -> Self {
        Self { address: Some(place.as_ptr().addr()), ..Self::new(status, cause) }
    }

    pub fn locate(mut self, text: &[u8]) -> Self {
        if let Some(address) = self.address {
            let starts = lines(text).map(|line| line.as_ptr().addr());
            for start in starts.take_while(|&start| start <= address) {
                (self.line, self.column) = (self.line + 1, address - start + 1);
            }
        }
        self
    }
}

impl From<Error> for Failure {
    fn from(status: Error) -> Self {
        Self::new(status, status)
    }
}

/// Part of a file as it goes into a message: short, and with nothing that a terminal would obey.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.len().min(32));
        write!(out, "'{}{}'", shown.escape_ascii(), if rest.is_empty() { "" } else { "..." })
    }
}
