//! Recognises models and other binary files by their first bytes.

/// Enough of a file's start for [`is_model`] and [`describe_binary`]: tar's magic number ends here.
pub(super) const SIGNATURE_BYTES: usize = 262;

/// Whether these are the first bytes of a model: a zip archive whose first entry is the manifest.
pub(super) fn is_model(start: &[u8]) -> bool {
    is_zip(start) && start.get(30..).is_some_and(|name| name.starts_with(b"dyparse.json"))
}

pub(super) fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

/// What a file is, and what to do about it, if its first bytes show that it cannot be read as text.
pub(super) fn describe_binary(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        _ if is_model(start) => "a model, not text",
        _ if is_zip(start) => "a zip archive or an Office document; unpack it, or save it as text",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "compressed with Zstandard; unpack it with `zstd -d`",
        [0x04, 0x22, 0x4d, 0x18, ..] => "compressed with LZ4; unpack it with `lz4 -d`",
        [b'7', b'z', 0xbc, 0xaf, ..] => "a 7-Zip archive; unpack it first",
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "an Office document; save it as text",
        [b'%', b'P', b'D', b'F', b'-', b'1' | b'2', b'.', ..] => "a PDF document; save it as text",
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "in UTF-32; save it as UTF-8",
        // The name of a tar archive's first member is padded with zeros.
        _ if start.get(257..262) == Some(b"ustar") && start.contains(&0) => {
            "a tar archive; unpack it first"
        }
        _ => return None,
    })
}
