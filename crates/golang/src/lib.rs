//! What Go's libraries accept and print.
//!
//! Internal to crdvet: this API may change in any release.

mod cursor;
pub mod fmt;
mod mail;
pub mod names;
pub mod net;
pub mod path;
pub mod pem;
pub mod regexp;
pub mod strconv;
pub mod strfmt;
pub mod time;
pub mod url;
