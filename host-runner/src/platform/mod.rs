//! What differs between operating systems, apart from their sandboxes. Today every platform is a Unix.

pub(crate) mod ancestors;
pub(crate) mod files;
#[cfg_attr(target_os = "linux", path = "native_code/in_place.rs")]
#[cfg_attr(not(target_os = "linux"), path = "native_code/copied.rs")]
pub(crate) mod native_code;
pub(crate) mod processes;
pub(crate) mod signals;
