//! Text that a person saved or piped in, read like a clean file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;
use concierge_ports::limits;
use concierge_ports::records::attachment::FileSource;
use concierge_ports::why::{self, WhyError};

/// Takes UTF-8, or UTF-16 with a byte order mark, as Windows PowerShell writes it.
pub fn read(input: impl Read, most_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if input.take(most_bytes + 1).read_to_end(&mut bytes)? as u64 > most_bytes {
        return Err(io::Error::other(WhyError(why::more_bytes_than(most_bytes))));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.trim_end().replace("\r\n", "\n")),
        _ => Err(io::Error::other(WhyError(why::not_utf8()))),
    }
}

pub fn at(path: &Path, most_bytes: u64) -> anyhow::Result<String> {
    File::open(path).and_then(|file| read(file, most_bytes)).with_context(|| format!("cannot read {}", path.display()))
}

pub fn given_file(path: &str) -> std::io::Result<FileSource> {
    let name = std::path::absolute(path)?.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(FileSource::Given { path: path.into(), name })
}

pub fn text_or_input(text: String) -> anyhow::Result<String> {
    if text != "-" {
        return Ok(text);
    }
    read(std::io::stdin(), 4 * limits::TEXT_CHARS as u64).context("cannot read standard input")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_files_read_like_clean_ones() {
        for saved in [&b"a\nb"[..], b"\xef\xbb\xbfa\r\nb\r\n\r\n", b"\xff\xfea\0\n\0b\0\r\0\n\0"] {
            assert_eq!(read(saved, 20).unwrap(), "a\nb");
        }
        assert_eq!(read(&b"caf\xe9"[..], 20).unwrap_err().to_string(), "it is not UTF-8 text");
        assert_eq!(read(io::repeat(b'a'), 20).unwrap_err().to_string(), "it is larger than 20 bytes");
    }
}
