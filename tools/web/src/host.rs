//! The functions that `site/engine.js` gives the module. Offsets and counts cross as `f64`, which
//! JavaScript takes as plain numbers.

use std::io;

use chomptb::Progress;

mod raw {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub fn copy_argument(to: *mut u8, len: usize);
        pub fn read_at(source: u32, offset: f64, to: *mut u8, len: usize) -> u32;
        pub safe fn may_use(source: u32) -> u32;
        pub fn report(kind: *const u8, len: usize, done: f64, total: f64) -> u32;
        pub fn set_answer(status: u32, json: *const u8, len: usize);
    }
}

/// The text that goes with the call in progress, which has `len` bytes.
pub fn argument(len: usize) -> String {
    let mut bytes = vec![0; len];
    // SAFETY: the host writes only the bytes that it is lent, and keeps no pointer.
    unsafe { raw::copy_argument(bytes.as_mut_ptr(), len) };
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Fills a buffer from a table's file, unless the bytes have yet to be fetched.
pub fn read_at(source: u32, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    // SAFETY: the host writes only the bytes that it is lent, and keeps no pointer.
    match unsafe { raw::read_at(source, offset as f64, buffer.as_mut_ptr(), buffer.len()) } {
        0 => Ok(()),
        1 => Err(io::ErrorKind::WouldBlock.into()),
        _ => Err(io::Error::other("it has changed or moved; open it again")),
    }
}

/// Whether the call in progress may use a table. One whose host is failing is left out, for example.
pub fn may_use(source: u32) -> bool {
    raw::may_use(source) != 0
}

/// Tells the page how far solving has got, and gives whether it should go on.
pub fn report(progress: &Progress) -> bool {
    let kind = progress.kind.to_string();
    // SAFETY: the host only reads the bytes that it is lent.
    let goes_on = unsafe {
        raw::report(kind.as_ptr(), kind.len(), progress.done as f64, progress.total as f64)
    };
    goes_on != 0
}

/// Gives the result of the call in progress, as HTTP would.
pub fn answer(status: u16, json: &[u8]) {
    // SAFETY: the host only reads the bytes that it is lent.
    unsafe { raw::set_answer(status.into(), json.as_ptr(), json.len()) };
}
