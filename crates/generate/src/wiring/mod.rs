//! Faults in the Go that people write around their types: what registers, defaults and converts them.
//! All of it compiles, and no generator objects.

mod client_scope;
mod conversion;
mod defaulters;
mod registration;
mod scope;

use std::sync::Arc;

use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{GoPackage, Program};
use crdvet_schema::Crd;

pub use client_scope::{ClientScopeFault, ResourceScope, ScopeEvidence};
pub use conversion::{ConversionCaller, LossyConversion};
pub use defaulters::{IdleDefaulter, IdleReason};
pub use registration::UnregisteredKind;

use crate::ApiKind;
use crate::codegen::CodeGenerator;

pub enum WiringFault {
    Unregistered(UnregisteredKind),
    Defaulter(IdleDefaulter),
    ClientScope(ClientScopeFault),
    Conversion(LossyConversion),
}

pub struct Wiring<'a> {
    pub program: &'a Program<'a>,
    /// The project's packages that declare kinds, or of which [`may_hold_wiring`] is true.
    pub packages: &'a [Arc<GoPackage>],
    /// Each with all its versions, and its committed CRD.
    pub kinds: &'a [(&'a ApiKind, Option<&'a Crd<'a>>)],
    /// The files that code-generator has signed.
    pub outputs: &'a [(CodeGenerator, String)],
    /// Parses those of the project's Go files, tests aside, that have one of some words. It reads them all,
    /// so it is asked only to confirm a suspicion.
    pub search: &'a dyn Fn(&[String]) -> Vec<Arc<GoFile>>,
}

impl Wiring<'_> {
    pub fn faults(&self) -> Vec<WiringFault> {
        let unregistered = registration::unregistered(self).into_iter();
        (unregistered.map(WiringFault::Unregistered))
            .chain(defaulters::idle(self).into_iter().map(WiringFault::Defaulter))
            .chain(client_scope::faults(self).into_iter().map(WiringFault::ClientScope))
            .chain(conversion::lossy(self).into_iter().map(WiringFault::Conversion))
            .collect()
    }

    /// With a file unread, any function may seem to be missing or unused.
    fn whole_packages(&self) -> impl Iterator<Item = &Arc<GoPackage>> {
        self.packages.iter().filter(|package| package.is_whole())
    }
}

impl WiringFault {
    /// The file in which a person mends it.
    pub fn file(&self) -> &Arc<GoFile> {
        match self {
            Self::Unregistered(fault) => fault.declared.file(),
            Self::Defaulter(fault) => &fault.function.file,
            Self::ClientScope(fault) => &fault.tag.file,
            Self::Conversion(fault) => &fault.function.file,
        }
    }
}

/// Whether a Go file may declare a conversion, a defaulting function or the scope of a server's resource.
pub fn may_hold_wiring(bytes: &[u8]) -> bool {
    ["\nfunc Convert_", "\nfunc SetDefault", ") NamespaceScoped() "]
        .iter()
        .any(|start| memchr::memmem::find(bytes, start.as_bytes()).is_some())
}
