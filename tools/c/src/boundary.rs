//! Turning C's pointers into references, and failures into statuses.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use chomptb_reader::ErrorKind;

use crate::{Error, Status};

pub(crate) struct Failure(pub Status, pub String);

impl From<chomptb_reader::Error> for Failure {
    fn from(error: chomptb_reader::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::BadInput => Status::BadInput,
            ErrorKind::NotCovered => Status::NotCovered,
            ErrorKind::Damaged => Status::Damaged,
            ErrorKind::NewerFormat => Status::NewerFormat,
            _ => Status::Failed,
        };
        Self(status, error.to_string())
    }
}

pub(crate) fn null() -> Failure {
    Failure(Status::BadInput, "a pointer that is needed is NULL".into())
}

/// Runs a call so that no panic reaches C, and stores its error.
///
/// # Safety
/// `error` is NULL, or can be written.
pub(crate) unsafe fn guard(
    error: *mut *mut Error,
    call: impl FnOnce() -> Result<(), Failure>,
) -> Status {
    let panicked = |_| Err(Failure(Status::Failed, "chomptb has a fault; please report it".into()));
    let failure = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(panicked).err();
    // SAFETY: the caller's contract.
    if let Ok(error) = unsafe { output(error) } {
        let boxed = |failure: &Failure| {
            Box::new(Error(CString::new(failure.1.replace('\0', "")).unwrap_or_default()))
        };
        error.write(
            failure.as_ref().map_or(std::ptr::null_mut(), |failure| Box::into_raw(boxed(failure))),
        );
    }
    failure.map_or(Status::Ok, |failure| failure.0)
}

/// The place for a result.
///
/// # Safety
/// `pointer` is NULL, or can be written and is used by nothing else for `'a`.
pub(crate) unsafe fn output<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>, Failure> {
    // SAFETY: the caller's contract.
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }.ok_or_else(null)
}

/// An array that the caller passed.
///
/// # Safety
/// `pointer` is NULL, or can be read for `len` items, which do not change for `'a`.
pub(crate) unsafe fn input<'a, T>(pointer: *const T, len: usize) -> Result<&'a [T], Failure> {
    match len {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null()),
        // SAFETY: the caller's contract.
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, len) }),
    }
}

/// A string that the caller passed.
///
/// # Safety
/// `pointer` is NULL, or is a string that ends in NUL and does not change for `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Result<&'a str, Failure> {
    if pointer.is_null() {
        return Err(null());
    }
    // SAFETY: the caller's contract.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map_err(|_| Failure(Status::BadInput, "a string is not UTF-8".into()))
}

/// Stores a list's length, and the list if there is room.
///
/// # Safety
/// `buffer` is NULL, or can be written for `capacity` items. `len` is NULL, or can be written.
pub(crate) unsafe fn write_list<T: Copy>(
    list: &[T],
    buffer: *mut T,
    capacity: usize,
    len: *mut usize,
) -> Result<(), Failure> {
    // SAFETY: the caller's contract.
    unsafe { output(len) }?.write(list.len());
    if list.len() > capacity {
        let message = format!("the buffer has room for {capacity} items, and needs {}", list.len());
        return Err(Failure(Status::TooSmall, message));
    }
    for (at, &item) in list.iter().enumerate() {
        // SAFETY: the caller's contract, and `at` is below the capacity. NULL fails at 0.
        unsafe { output(buffer.wrapping_add(at)) }?.write(item);
    }
    Ok(())
}
