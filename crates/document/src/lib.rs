//! Bytes to one immutable tree with spans: YAML as kubectl reads it, and JSON.
//!
//! Internal to crdvet: this API may change in any release.

mod builder;
mod derive;
pub mod dump;
mod embedded;
mod emit;
mod encoding;
mod fault;
pub mod go_yaml;
mod joined;
mod json;
mod node;
mod path;
mod position;
mod resolve;
mod slot;
mod stream;
pub mod template;
mod transcriber;
mod tree;
mod unfold;
mod value;
mod word;
mod yaml;

pub use derive::Derived;
pub use embedded::ScalarOffsets;
pub use emit::to_yaml;
pub use encoding::Encoding;
pub use fault::{Fault, FaultKind, limits};
pub use node::{Entries, Entry, Items, Node, NodeId};
pub use path::{FieldPath, Step};
pub use position::Position;
pub use slot::{Kind, Style};
pub use transcriber::Transcriber;
pub use tree::{Syntax, Tree};
